import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Account, listFiles } from './rig/account.mjs';
import { Claude } from './rig/claude/host.mjs';
import * as claudeSteps from './rig/claude/steps.mjs';
import { Codex } from './rig/codex/host.mjs';
import * as codexSteps from './rig/codex/steps.mjs';
import { trustHooks } from './rig/codex/trust.mjs';
import { Gemini } from './rig/gemini/host.mjs';
import { CHECKOUT } from './rig/install.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';
import { fillingContext } from './rig/script.mjs';
import * as geminiSteps from './rig/steps.mjs';

const PACKAGED = ['.claude-plugin', '.agents', 'plugin', 'gemini-extension.json', 'hooks'];
const PIN = 'Soundings are in metres (FACT-pin).';
const FINDING = 'The pier stands in nine metres of water (FACT-depth).';
const SUMMARY = '1. Primary Request and Intent:\n- Survey the pier.';

const HOSTS = [
  {
    host: 'claude',
    steps: claudeSteps,
    setUp: (account) => Claude.setUp(account),
    install: 'claude plugin marketplace add ~/memoryctl && claude plugin install memoryctl@memoryctl',
    uninstall: 'claude plugin uninstall memoryctl@memoryctl',
    folder: '.claude/plugins/cache/memoryctl',
    search: 'mcp__plugin_memoryctl_memoryctl__ctx_search',
    compact: async (thread, { say, textState }) => {
      await thread.turn('Go on.', [say('Going on.')]);
      await thread.compact(textState(SUMMARY));
    },
  },
  {
    host: 'codex',
    steps: codexSteps,
    setUp: async (account) => {
      const codex = await Codex.setUp(account, { compaction: 'text', settings: { 'features.plugins': true } });
      onTestFinished(() => codex.quit());
      return codex;
    },
    install: 'codex plugin marketplace add ~/memoryctl && codex plugin add memoryctl@memoryctl',
    uninstall: 'codex plugin remove memoryctl@memoryctl',
    reload: trustHooks,
    folder: '.codex/plugins/cache/memoryctl',
    search: 'mcp__memoryctl__ctx_search',
    compact: (thread, { say, shell, textState }) =>
      thread.turn('Go on.', [fillingContext(shell('true')), textState(SUMMARY), say('Going on.')]),
  },
  {
    host: 'gemini',
    steps: geminiSteps,
    setUp: (account) => Gemini.setUp(account),
    install: 'gemini extensions install ~/memoryctl --consent',
    uninstall: 'gemini extensions uninstall memoryctl',
    folder: '.gemini/extensions/memoryctl',
    search: 'mcp_memoryctl_ctx_search',
    compact: (thread, { say, shell, textState }) =>
      thread.turn('Go on.', [
        fillingContext(shell('true')),
        textState(`<state_snapshot>Survey the pier.</state_snapshot>`),
        say('Going on.'),
      ]),
  },
];

test.each(HOSTS)('the plugin for $host installs, gives each brief once, and uninstalls', async (plugin) => {
  const { say, tool } = plugin.steps;
  const account = new Account();
  const memoryctl = new Memoryctl(account);
  fs.rmSync(`${account.home}/bin/memoryctl`);
  fs.symlinkSync(path.join(CHECKOUT, 'dist/cli.cjs'), `${account.home}/bin/memoryctl`);
  for (const name of PACKAGED)
    fs.cpSync(path.join(CHECKOUT, name), path.join(account.home, 'memoryctl', name), { recursive: true });
  const agent = await plugin.setUp(account);
  const change = async (command) => {
    await agent.quit?.();
    await account.run('bash', ['-c', command]);
    await plugin.reload?.(agent, account);
  };
  const timesIn = (request, fact) => JSON.stringify(request.input).split(fact).length - 1;
  const pinsInNewThread = async () =>
    timesIn((await (await agent.startThread()).turn('Hello.', [say('Hello.')]))[0], 'FACT-pin');
  await memoryctl.text('pin', PIN);

  await change(plugin.install);
  const installed = listFiles(path.join(account.home, plugin.folder));
  expect(installed).toContainEqual(expect.stringContaining('launch.cjs'));
  expect(await memoryctl.text('doctor')).toContain(`${plugin.host} has plugin`);
  const thread = await agent.startThread();
  const [first] = await thread.turn('Survey the pier.', [say(FINDING)]);
  expect(timesIn(first, 'FACT-pin')).toBe(1);
  await plugin.compact(thread, plugin.steps);
  const [compacted, searched] = await thread.turn('How deep?', [
    tool(plugin.search, { queries: ['soundings'] }),
    say('Nine.'),
  ]);
  expect(timesIn(compacted, 'FACT-depth')).toBe(1);
  expect(timesIn(searched, 'FACT-pin')).toBeGreaterThan(timesIn(compacted, 'FACT-pin'));
  expect(listFiles(path.join(account.home, plugin.folder)).filter((name) => !name.includes('.in_use'))).toEqual(
    installed,
  );

  await change(`memoryctl setup ${plugin.host}`);
  expect(await pinsInNewThread()).toBe(1);

  await change(`memoryctl setup ${plugin.host} --remove && ${plugin.uninstall}`);
  expect(await pinsInNewThread()).toBe(0);
  expect(await memoryctl.text('doctor')).toContain('no agent is set up');
  expect(await memoryctl.text('pins')).toContain(PIN);
});
