// A new session gets the pins and the last thread's ending in its first request, and a subagent gets the pins.
import { afterEach, expect, test } from 'vitest';
import { Account } from './rig/account.mjs';
import { Claude } from './rig/claude/host.mjs';
import * as claudeSteps from './rig/claude/steps.mjs';
import { Codex } from './rig/codex/host.mjs';
import * as codexSteps from './rig/codex/steps.mjs';
import { trustHooks } from './rig/codex/trust.mjs';
import { knownFacts } from './rig/facts.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';
import { asSubagent } from './rig/script.mjs';

const PIN = 'Never edit the timetable by hand (FACT-pin).';
const [FIRST, SECOND] = ['The header is done; the totals are next (FACT-first).', 'The totals are in (FACT-second).'];

let codex;
afterEach(() => codex?.quit());

const factsOf = (requests, lane = 'main') => knownFacts(requests.find((each) => each.lane === lane).input);

/** What the hooks gave must not come back as part of a thread. */
async function expectOnlyTyped(memoryctl, typed) {
  const texts = [];
  for (const { id } of await memoryctl.json('threads', '--subagents')) {
    const log = await memoryctl.json('log', '--thread', id);
    expect(JSON.stringify(log)).not.toContain('this project');
    texts.push(...log.filter(({ role }) => role === 'user').map(({ text }) => text));
  }
  expect(texts.sort()).toEqual(typed.sort());
}

test('Claude Code: at a start, in a subagent, and after /clear', async () => {
  const { say, tool } = claudeSteps;
  const account = new Account();
  const [claude, memoryctl] = [await Claude.setUp(account), new Memoryctl(account)];
  await memoryctl.text('setup', 'claude');
  const opening = await claude.startThread().turn('Build the report.', [say(FIRST)]);
  expect(JSON.stringify(opening[0].input)).not.toContain('<memory');
  await memoryctl.text('pin', PIN);

  const task = { description: 'Look', prompt: 'Look.', subagent_type: 'general-purpose', run_in_background: false };
  const requests = await claude
    .startThread()
    .converse(
      ['Add the totals.', '/clear', 'What now?'],
      [tool('Agent', task), asSubagent(say('Looked.')), say(SECOND), say('Nothing.')],
    );
  expect(factsOf(requests)).toEqual(['FACT-first', 'FACT-pin']);
  expect(factsOf(requests, 'subagent')).toEqual(['FACT-pin']);
  expect(knownFacts(requests.at(-1).input)).toEqual(['FACT-first', 'FACT-pin', 'FACT-second']);
  expect(JSON.stringify(requests.at(-1).input)).not.toContain('tool_use');
  await expectOnlyTyped(memoryctl, ['Build the report.', 'Add the totals.', 'What now?']);
});

test('Codex: at a start, in a subagent, and after /clear', async () => {
  const { say, call } = codexSteps;
  const account = new Account();
  const memoryctl = new Memoryctl(account);
  codex = await Codex.setUp(account);
  await memoryctl.text('setup', 'codex');
  await trustHooks(codex, account);
  const opening = await (await codex.startThread()).turn('Build the report.', [say(FIRST)]);
  expect(JSON.stringify(opening[0].input)).not.toContain('<memory from');
  await memoryctl.text('pin', PIN);

  const second = await codex.startThread();
  const requests = await second.turn('Add the totals.', [
    call('spawn_agent', { task_name: 'look', message: 'Look.', fork_turns: 'none' }, 'collaboration'),
    call('wait_agent', { timeout_ms: 30_000 }, 'collaboration'),
    asSubagent(say('Looked.')),
    say(SECOND),
  ]);
  expect(factsOf(requests)).toEqual(['FACT-first', 'FACT-pin']);
  const { input } = requests.find(({ lane }) => lane === 'subagent');
  expect(knownFacts(input.filter(({ role }) => role === 'developer'))).toEqual(['FACT-pin']);

  // This is the request with which Codex's terminal interface carries out /clear.
  const cleared = await codex.startThread({ sessionStartSource: 'clear' });
  expect(factsOf(await cleared.turn('What now?', [say('Nothing.')]))).toEqual([
    'FACT-first',
    'FACT-pin',
    'FACT-second',
  ]);
  await expectOnlyTyped(memoryctl, ['Build the report.', 'Add the totals.', 'What now?']);
});
