import { expect, onTestFinished, test } from 'vitest';
import { Account } from './rig/account.mjs';
import { Claude } from './rig/claude/host.mjs';
import * as claudeSteps from './rig/claude/steps.mjs';
import { Codex } from './rig/codex/host.mjs';
import * as codexSteps from './rig/codex/steps.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';
import { asSubagent, fillingContext } from './rig/script.mjs';
import { trustHooks } from './rig/codex/trust.mjs';

const SUMMARY = '1. Primary Request and Intent:\n- Survey the pier.';
const RULE = 'Never edit the timetable by hand.';
const COMMIT = 'git add -A && git -c user.name=Dev -c user.email=dev@example.com commit -m "Record the soundings"';
const hashIn = (requests) =>
  /\[\w+ ([0-9a-f]{7})\] Record the soundings/.exec(JSON.stringify(requests.at(-1).input))[1];

test('Claude Code is given a rule, an edited file and a commit that its summary dropped', async () => {
  const { say, shell, textState, tool } = claudeSteps;
  const account = new Account();
  const claude = await Claude.setUp(account);
  await new Memoryctl(account).text('setup', 'claude');
  const thread = claude.startThread();
  const write = tool('Write', { file_path: `${account.project}/soundings.txt`, content: '9 m\n' });
  const hash = hashIn(await thread.turn(`Survey the pier. ${RULE}`, [write, shell(COMMIT), say('Surveyed.')]));
  await thread.turn('Go on.', [say('Going on.')]);
  await thread.compact(textState(SUMMARY));

  const [next] = await thread.turn('What now?', [say('The gangway.')]);
  const given = JSON.stringify(next.input)
    .match(/<memory from.*?<\/memory>/g)
    .join();
  expect(given).toContain(`${hash} Record the soundings`);
  expect(given).toContain('edited soundings.txt');
  expect(given).toContain(RULE);
  expect(claude.script.requests.map(({ lane }) => lane).join()).toBe('main,main,main,main,compaction,main');
});

test("a subagent of Claude Code is given its own work after its compaction, and not its parent's", async () => {
  const { say, shell, textState, tool } = claudeSteps;
  const account = new Account();
  const claude = await Claude.setUp(account);
  await new Memoryctl(account).text('setup', 'claude');
  const write = (name) => tool('Write', { file_path: `${account.project}/${name}`, content: '9 m\n' });
  const task = { description: 'Sound', prompt: `Sound the ramp. ${RULE}`, run_in_background: false };
  const requests = await claude
    .startThread()
    .turn('Survey the pier.', [
      write('pier.txt'),
      tool('Agent', { ...task, subagent_type: 'general-purpose' }),
      asSubagent(write('ramp.txt'), shell('true'), fillingContext(shell('true')), shell('true'), say('Sounded.')),
      textState('1. Primary Request and Intent:\n- Take soundings.'),
      say('Surveyed.'),
    ]);
  const framesIn = ({ input }) => (JSON.stringify(input).match(/<memory from.*?<\/memory>/g) ?? []).join();
  const [first, second, parent] = requests
    .slice(requests.findIndex(({ lane }) => lane === 'compaction') + 1)
    .map(framesIn);
  expect(first).toContain('edited ramp.txt');
  expect(second).toContain(RULE);
  expect(second).not.toMatch(/Survey the pier|edited pier/);
  expect(parent).toBe('');
});

test('Codex has a rule, an edited file and a commit that its summary dropped', async () => {
  const { patch, say, shell, textState } = codexSteps;
  const account = new Account();
  const codex = await Codex.setUp(account, { compaction: 'text', settings: { sandbox_mode: 'danger-full-access' } });
  onTestFinished(() => codex.quit());
  await new Memoryctl(account).text('setup', 'codex');
  await trustHooks(codex, account);
  const thread = await codex.startThread();
  const hash = hashIn(
    await thread.turn(`Survey the pier. ${RULE}`, [
      patch('*** Add File: soundings.txt\n+9 m'),
      shell(COMMIT),
      say('Surveyed.'),
    ]),
  );

  const [, , next] = await thread.turn('Go on.', [fillingContext(shell('true')), textState(SUMMARY), say('Going on.')]);
  const given = JSON.stringify(next.input.filter(({ role }) => role === 'developer'));
  expect(given).toContain(`${hash} Record the soundings`);
  expect(given).toContain('edited soundings.txt');
  // Codex keeps the user's messages by itself.
  expect(JSON.stringify(next.input)).toContain(RULE);
  expect(codex.script.requests).toHaveLength(6);
});
