import { afterEach, expect, test } from 'vitest';
import { FERRY } from './recording/ferry.mjs';
import { Account } from './rig/account.mjs';
import { Copilot, nearingLimit } from './rig/copilot/host.mjs';
import { knownFacts } from './rig/facts.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';
import { say, shell, textState, tool } from './rig/steps.mjs';

const ID = 'c0b17000-0000-4000-8000-000000000001';
const SESSION = `copilot --session-id=${ID}`;
const RULE = 'Never edit files in migrations/ by hand.';
const FORGETFUL = textState('<overview>\nThe user has a ferry project.\n</overview>');

let copilot;
afterEach(() => copilot?.quit());

async function begin() {
  const account = new Account({ files: FERRY });
  copilot = await Copilot.setUp(account);
  return { account, memoryctl: new Memoryctl(account) };
}

const createFile = (path, text) => tool('create', { path, file_text: text });
const textOf = ({ input }) => JSON.stringify(input.slice(1));
const countBriefs = (request) => textOf(request).split('Your context was compacted, and memoryctl').length - 1;

test('questions, refusals, plans, subagents and background commands are imported, with hooks at work', async () => {
  const { account, memoryctl } = await begin();
  await memoryctl.text('setup', 'copilot');
  const thread = await copilot.startThread({
    onPermissionRequest: ({ fullCommandText }) =>
      fullCommandText === 'git push' ? { kind: 'reject', feedback: 'I push myself' } : { kind: 'approve-once' },
    onUserInputRequest: () => ({ answer: 'Metres', wasFreeform: true }),
    onExitPlanModeRequest: () => ({ approved: false, feedback: 'Use oak' }),
  });
  const late = 'sleep 1; echo late; exit 4';
  await thread.turn('Survey the pier.', [
    tool('ask_user', { question: 'Which unit?' }),
    tool('bash', { command: late, description: 'Wait', mode: 'async', shellId: 'late' }),
    tool('read_bash', { shellId: 'late', delay: 20 }),
    tool('task', { agent_type: 'explore', name: 'look', description: 'Look', prompt: 'Find the depth.' }),
    [shell('echo fathoms'), say('Nine.')],
    shell('seq 30000'),
    shell('git push'),
    say('Surveyed.'),
  ]);
  await thread.enterPlanMode();
  await thread.turn('Plan the repair.', [
    createFile(`${account.env.COPILOT_HOME}/session-state/${thread.id}/plan.md`, '# Pine'),
    tool('exit_plan_mode', { summary: 'Pine' }),
    say('Oak, then.'),
  ]);
  // The whole of a long output is in a file that lasts until the host quits.
  await memoryctl.text('import');
  await copilot.quit();

  expect(await memoryctl.history(thread.id)).toEqual({
    states: [],
    userMessages: ['Survey the pier.', 'Metres', 'I push myself', 'Plan the repair.', 'Use oak'],
    commands: [
      { command: late, exitCode: 4 },
      { command: 'seq 30000', exitCode: 0 },
    ],
  });
  const log = await memoryctl.json('log', '--thread', thread.id);
  expect(log.filter(({ kind }) => kind === 'report' || kind === 'plan')).toMatchObject([
    { text: 'Nine.' },
    { text: '# Pine', status: 'draft' },
    { text: '# Pine', status: 'rejected' },
  ]);
  const long = log.findLast(({ type }) => type === 'command');
  expect((await memoryctl.text('recover', long.ref)).trim().split('\n')).toHaveLength(30_000);
  const [found] = (await memoryctl.json('recall', 'fathoms')).results;
  expect([found.type, found.thread === thread.id]).toEqual(['command', false]);
  expect((await memoryctl.json('doctor')).problems).toEqual([]);
});

test('after /compact, the next prompt brings the rule and the edited file that were dropped, once', async () => {
  const { account, memoryctl } = await begin();
  const thread = await copilot.startThread();
  for (const greeting of ['One.', 'Two.', 'Three.']) await thread.turn(greeting, [say('Yes.')]);
  await thread.turn(`Add the tides. ${RULE}`, [createFile(`${account.project}/tides.js`, '1'), say('Added.')]);
  for (let berth = 1; berth <= 17; berth++) await thread.turn(`And berth ${berth}?`, [say('Free.')]);
  await thread.compact(FORGETFUL);
  await copilot.quit();
  const session = `copilot --resume=${thread.id}`;

  const [without] = await copilot.send(session, 'Without.', [say('Yes.')]);
  expect(textOf(without)).toMatch(/One\.[^]*Two\.[^]*Three\.[^]*2 messages omitted[^]*berth 2\?/);
  expect(textOf(without)).not.toMatch(/migrations|tides\.js/);

  await memoryctl.text('setup', 'copilot');
  await copilot.send(session, '/compact', [FORGETFUL]);
  const [first, second] = await copilot.send(session, 'Go on.', [shell('true'), say('Yes.')]);
  expect(textOf(first)).toContain(RULE);
  expect(textOf(first)).toContain('tides.js');
  expect([countBriefs(first), countBriefs(second)]).toEqual([1, 1]);
  expect((await memoryctl.history(thread.id)).userMessages.slice(-2)).toEqual(['Without.', 'Go on.']);
});

test('after a compaction in the middle of a turn, the brief follows a command, and is not in its output', async () => {
  const { account, memoryctl } = await begin();
  await memoryctl.text('setup', 'copilot');
  // The summary is written in the background, and saved a moment after it is used.
  const requests = await copilot.send(SESSION, 'Add the tides.', [
    nearingLimit(createFile(`${account.project}/tides.js`, '1')),
    FORGETFUL,
    ['a', 'b', 'c'].map((word) => shell(`sleep 1; echo ${word}`)),
    say('Added.'),
  ]);
  expect(countBriefs(requests.at(-1))).toBe(1);
  expect(textOf(requests.at(-1))).toMatch(/has a ferry project[^]*tides\.js/);
  const commands = (await memoryctl.json('log', '--thread', ID)).filter(({ type }) => type === 'command');
  const outputs = await Promise.all(commands.map(({ ref }) => memoryctl.text('recover', ref)));
  expect(outputs.map((output) => output.trim())).toEqual(['a', 'b', 'c']);
});

test('a new session gets the project brief, its subagent the pins, and its commands know their thread', async () => {
  const { memoryctl } = await begin();
  await copilot.send('copilot', 'How deep is the pier?', [say('Nine metres (FACT-depth).')]);
  await memoryctl.text('pin', 'The radio is on channel 12 (FACT-radio).');
  await memoryctl.text('setup', 'copilot');

  const [opening, subagent] = await copilot.send(SESSION, 'Hello.', [
    tool('task', { agent_type: 'explore', name: 'look', description: 'Look', prompt: 'Look around.' }),
    say('Nothing.'),
    shell('memoryctl pin "The ramp takes 40 tonnes."'),
    say('Pinned.'),
  ]);
  expect([knownFacts(opening.input), knownFacts(subagent.input)]).toEqual([
    ['FACT-depth', 'FACT-radio'],
    ['FACT-radio'],
  ]);
  expect((await memoryctl.json('pins')).map(({ by }) => by).sort()).toEqual(['agent', 'user']);
  expect((await memoryctl.history(ID)).userMessages).toEqual(['Hello.']);
});

test('a clone is listed under its name, and is still a clone after a rewind', async () => {
  const { account, memoryctl } = await begin();
  await copilot.send(SESSION, 'How deep is the pier?', [say('Nine metres (FACT-depth).')]);
  const clone = await memoryctl.json('clone', '--thread', ID, '--to', 'copilot');
  const listed = await (await copilot.connect()).listSessions();
  expect(listed.find(({ sessionId }) => sessionId === clone.id).summary).toBe('Restored: How deep is the pier?');

  const thread = await copilot.startThread({ id: clone.id });
  const [{ input }] = await thread.turn('Wrong turn.', [say('Yes.')]);
  expect(knownFacts(input)).toEqual(['FACT-depth']);
  await thread.undo();
  await thread.turn('Right turn.', [say('Yes.')]);
  await copilot.quit();
  account.env.MEMORYCTL_HOME += '-new';
  expect(await memoryctl.history(clone.id)).toMatchObject({
    userMessages: ['How deep is the pier?', 'Right turn.'],
  });
  expect(await memoryctl.json('states', '--thread', clone.id)).toMatchObject([{ kind: 'merged' }]);
});
