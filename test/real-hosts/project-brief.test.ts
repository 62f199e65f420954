// A new session gets the pins and the last thread's ending in its first request, and a subagent gets the pins.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, onTestFinished, test } from 'vitest';
import { openTerminal } from '../../scripts/tmux.mjs';
import { storedTexts } from '../support/stored.js';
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
const THIRD = 'The report is printed (FACT-third).';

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

  await codex.quit();
  const terminal = openTerminal(['env', 'codex'], {
    cwd: account.project,
    env: account.env,
    columns: 120,
    rows: 40,
  });
  onTestFinished(terminal.close);
  const enter = async (text) => {
    terminal.type(text);
    await terminal.sees(`› ${text}`);
    // Codex takes an Enter that closely follows fast typing for part of a paste.
    await sleep(500);
    terminal.press('Enter');
  };
  const [, cleared] = await codex.script.play([say(THIRD), say('Nothing is left.')], async () => {
    await terminal.sees(/› .*[^]*~\/ferry/);
    await enter('Print it.');
    await terminal.sees('FACT-third');
    await expect.poll(() => storedTexts(account), { timeout: 30_000 }).toContain(THIRD);
    await expect.poll(terminal.text, { timeout: 30_000 }).not.toContain('to interrupt');
    await enter('/clear');
    await expect.poll(terminal.text, { timeout: 30_000 }).not.toContain('FACT-third');
    await enter('What now?');
    await terminal.sees('Nothing is left.');
  });
  expect(knownFacts(cleared.input)).toEqual(['FACT-first', 'FACT-pin', 'FACT-second', 'FACT-third']);
  expect(cleared.input.filter(({ role }) => role === 'assistant')).toEqual([]);
  await expectOnlyTyped(memoryctl, ['Build the report.', 'Add the totals.', 'Print it.', 'What now?']);
});
