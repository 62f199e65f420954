import { expect, test } from 'vitest';
import { call, cell, event, item, replied, typed, writeRollout } from '../support/codex.js';
import { newHome, userTexts } from '../support/home.js';
import { importOnlyThread } from '../support/only-thread.js';

const PATCH = '*** Begin Patch\n*** Update File: fares.js\n*** End Patch';
const goal = (status) => event('thread_goal_updated', { goal: { objective: 'Chart the tides', status } });

async function read(lines, meta) {
  const home = newHome();
  writeRollout(home, lines, undefined, meta);
  return { home, ...(await importOnlyThread(home)) };
}

test('a goal is noted at each change of status, and can be found', async () => {
  const cleared = '<codex_internal_context source="user_goal">\nUser cleared the goal.\n</codex_internal_context>';
  const { home, notes } = await read([
    [goal('active'), goal('active'), goal('usageLimited')],
    cell('c1', 'await tools.goals__update_goal({status: "complete"})', []),
    item('message', { role: 'user', content: [{ type: 'input_text', text: cleared }] }),
  ]);
  expect(notes).toEqual(['active', 'paused', 'complete', 'cleared'].map((status) => `goal ${status} Chart the tides`));
  expect((await home.memory.recall('tides')).results.map((each) => each.kind)).toEqual(['goal']);
});

test('only the reply to a plan approves it', async () => {
  const plan = (text) => event('item_completed', { item: { type: 'Plan', text } });
  const approve = () => typed('Implement the plan.');
  const { notes } = await read([plan('# Pine'), typed('no, oak'), approve(), plan('# Oak'), approve()]);
  expect(notes).toEqual(['plan waiting # Pine', 'plan waiting # Oak', 'plan approved # Oak']);
});

test('a patch that failed is no edit, and a command that was refused no command', async () => {
  const refusal = 'exec_command failed for `rm -r x`: CreateProcess { message: "Rejected(\\"blocked by policy\\")" }';
  const { records } = await read([
    typed('go'),
    call('c1', 'apply_patch', { input: PATCH }, 'aborted by user after 2s'),
    call('c2', 'exec_command', { cmd: 'rm -r x' }, refusal),
    call('c3', 'apply_patch', { input: PATCH }, 'Success. Updated the following files:\nM fares.js'),
  ]);
  expect(records.map((each) => each.text)).toEqual(['go', 'Edited fares.js']);
});

test('a rollback counts a turn that another thread started', async () => {
  const { records } = await read([
    typed('mine'),
    typed('<codex_delegation><input>Push.</input></codex_delegation>'),
    replied('Pushed.'),
    event('thread_rolled_back', { num_turns: 1 }),
  ]);
  expect([userTexts(records), records.length]).toEqual([['mine'], 1]);
});

test("`codex exec` with one prompt is a program's run, and the branch is kept", async () => {
  const meta = { source: 'exec', git: { branch: 'tides' } };
  expect((await read([typed('one')], meta)).thread).toMatchObject({ automated: 1, branch: 'tides' });
  expect((await read([typed('one'), typed('two')], meta)).thread.automated).toBe(0);
  expect((await read([typed('one')])).thread.automated).toBe(0);
});
