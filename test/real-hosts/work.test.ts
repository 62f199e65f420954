// What the real hosts record of reads, searches, plans and goals.
import { afterEach, expect, test } from 'vitest';
import { loadOnlyThread } from '../support/only-thread.js';
import { Account, writeFiles } from './rig/account.mjs';
import { Claude } from './rig/claude/host.mjs';
import * as claudeSteps from './rig/claude/steps.mjs';
import { Codex } from './rig/codex/host.mjs';
import * as codexSteps from './rig/codex/steps.mjs';
import { Gemini } from './rig/gemini/host.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';
import { Pi } from './rig/pi/host.mjs';
import { say, tool } from './rig/steps.mjs';

let codex;
afterEach(() => codex?.quit());

async function importNotes(account) {
  await new Memoryctl(account).text('import');
  return loadOnlyThread(account.env.MEMORYCTL_HOME);
}

test("Codex: the user's goal, a plan and its approval, and a goal that the agent completes", async () => {
  const account = new Account();
  codex = await Codex.setUp(account, { settings: { 'features.goals': true } });
  const thread = await codex.startThread();
  await thread.turn('Hello.', [codexSteps.say('Hello.')]);
  const { model } = await thread.request('thread/resume');
  const inMode = (mode) => ({ collaborationMode: { mode, settings: { model, developer_instructions: null } } });
  await thread.request('thread/goal/set', { objective: 'Paint the pier', status: 'paused', origin: 'user' });
  await thread.request('thread/goal/clear', { origin: 'user' });
  await thread.turn('Plan it.', [codexSteps.say('<proposed_plan>\n# Pier\n</proposed_plan>')], inMode('plan'));
  const steps = [
    codexSteps.tool('goals__create_goal', { objective: 'Tar the hull' }),
    codexSteps.tool('goals__update_goal', { status: 'complete' }),
    codexSteps.say('Done.'),
  ];
  await thread.turn('Implement the plan.', steps, inMode('default'));
  await codex.quit();
  expect(await importNotes(account)).toMatchObject({
    thread: { branch: 'main', automated: 0 },
    notes: [
      'goal paused Paint the pier',
      'goal cleared Paint the pier',
      'plan waiting # Pier',
      'plan approved # Pier',
      'goal active Tar the hull',
      'goal complete Tar the hull',
    ],
  });
});

test('Claude Code: a read and a goal', async () => {
  const account = new Account();
  writeFiles(account.project, { 'pier.txt': 'nine metres' });
  const thread = (await Claude.setUp(account)).startThread();
  await thread.turn('/goal paint the pier', [
    claudeSteps.tool('Read', { file_path: `${account.project}/pier.txt` }),
    claudeSteps.say('Painted.'),
  ]);
  expect((await importNotes(account)).thread).toMatchObject({ branch: 'main', automated: 1 });
  await thread.turn('/goal clear', []);
  expect((await importNotes(account)).notes).toEqual([
    'goal active paint the pier',
    `read Read ${account.project}/pier.txt`,
    'goal cleared paint the pier',
  ]);
});

test.each([
  ['pi', Pi, [tool('read', { path: 'pier.txt' })], ['read Read pier.txt']],
  [
    'Gemini CLI',
    Gemini,
    [tool('read_file', { file_path: 'pier.txt' }), tool('grep_search', { pattern: 'metres' })],
    ['read Read pier.txt', 'search metres'],
  ],
])('%s: what was read and searched for', async (_, Host, steps, notes) => {
  const account = new Account();
  writeFiles(account.project, { 'pier.txt': 'nine metres' });
  const thread = (await Host.setUp(account)).startThread();
  await thread.turn('How long is it?', [...steps, say('Nine metres.')]);
  expect((await importNotes(account)).notes).toEqual(notes);
});
