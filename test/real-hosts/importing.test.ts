// After setup, a thread that never compacts and never calls memoryctl reaches the store, last answer included.
import fs from 'node:fs';
import { afterEach, describe, expect, test } from 'vitest';
import { storedTexts } from '../support/stored.js';
import { Account } from './rig/account.mjs';
import { Claude } from './rig/claude/host.mjs';
import * as claudeSteps from './rig/claude/steps.mjs';
import { Codex } from './rig/codex/host.mjs';
import * as codexSteps from './rig/codex/steps.mjs';
import { Gemini } from './rig/gemini/host.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';
import { OpenCode } from './rig/opencode/host.mjs';
import { Pi } from './rig/pi/host.mjs';
import { asSubagent } from './rig/script.mjs';
import { say, shell } from './rig/steps.mjs';

const [PROMPT, REPORT, ANSWER] = ['Which berth is free?', 'Berth 4 is free.', 'Take berth 4.'];
/** It outlasts the import at a session's start, which must not be what stores the answer. */
const SLOW = 'sleep 3; echo berths';

let codex;
afterEach(() => codex?.quit());

const expectStored = (account, texts) =>
  expect.poll(() => storedTexts(account), { timeout: 30_000 }).toEqual(expect.arrayContaining(texts));

/** Leaves the hooks that the first releases installed. */
function removeLaterHooks(file) {
  const settings = JSON.parse(fs.readFileSync(file, 'utf8'));
  delete settings.hooks.Stop;
  delete settings.hooks.SessionEnd;
  fs.writeFileSync(file, JSON.stringify(settings));
}

describe.each([
  ['in the background', ''],
  ['with background work off', 'off'],
])('%s', (_, MEMORYCTL_EMBED) => {
  const newAccount = () => {
    const account = new Account();
    Object.assign(account.env, { MEMORYCTL_EMBED });
    return account;
  };

  describe.each(['by its hooks alone', 'as the first releases set it up'])('%s', (how) => {
    const hooksAlone = how.includes('alone');

    test("Claude Code's thread and subagent are stored", async () => {
      const account = newAccount();
      const claude = await Claude.setUp(account);
      await new Memoryctl(account).text('setup', 'claude');
      if (hooksAlone) fs.writeFileSync(`${account.env.CLAUDE_CONFIG_DIR}/.claude.json`, '{}');
      else removeLaterHooks(`${account.env.CLAUDE_CONFIG_DIR}/settings.json`);
      const task = { description: 'Look', prompt: 'Look.', subagent_type: 'general-purpose', run_in_background: false };
      await claude
        .startThread()
        .turn(PROMPT, [
          claudeSteps.tool('Agent', task),
          asSubagent(claudeSteps.shell(SLOW), claudeSteps.say(REPORT)),
          claudeSteps.say(ANSWER),
        ]);
      await expectStored(account, [PROMPT, SLOW, ANSWER]);
    });

    test("Codex's thread and subagent are stored", async () => {
      const account = newAccount();
      codex = await Codex.setUp(account);
      await new Memoryctl(account).text('setup', 'codex');
      const config = `${account.env.CODEX_HOME}/config.toml`;
      if (hooksAlone) {
        const { data } = await (await codex.server()).request('hooks/list', { cwds: [account.project] });
        await codex.quit();
        const trust = data[0].hooks.map(
          (each) => `[hooks.state."${each.key}"]\ntrusted_hash = "${each.currentHash}"\n`,
        );
        const off = fs.readFileSync(config, 'utf8').replace('tool_timeout_sec', 'enabled = false\ntool_timeout_sec');
        fs.writeFileSync(config, [off, ...trust].join('\n'));
      } else removeLaterHooks(`${account.env.CODEX_HOME}/hooks.json`);
      const thread = await codex.startThread();
      await thread.turn(PROMPT, [
        codexSteps.call('spawn_agent', { task_name: 'look', message: 'Look.' }, 'collaboration'),
        codexSteps.call('wait_agent', { timeout_ms: 30_000 }, 'collaboration'),
        asSubagent(codexSteps.shell(SLOW), codexSteps.say(REPORT)),
        codexSteps.say(ANSWER),
      ]);
      // The hook at the end of a turn needs no exit.
      if (!hooksAlone) await codex.quit();
      await expectStored(account, [PROMPT, SLOW, ANSWER]);
      await thread.execTurn('And later?', [codexSteps.shell(SLOW), codexSteps.say('Berth 2.')]);
      await expectStored(account, ['Berth 2.']);
    });
  });

  test.each([
    ['pi', Pi],
    ['opencode', OpenCode],
    ['gemini', Gemini],
  ])('the thread of %s, which has only the MCP server, is stored', async (name, Host) => {
    const account = newAccount();
    const host = await Host.setUp(account);
    await new Memoryctl(account).text('setup', name);
    await host.send(name, PROMPT, [shell(SLOW), say(ANSWER)]);
    await expectStored(account, [PROMPT, ANSWER]);
  });
});
