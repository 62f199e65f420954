import { expect, test } from 'vitest';
import { node, prompt, reply, tool, toolResult, toolUse, writeSession } from '../support/claude.js';
import { newHome, userTexts } from '../support/home.js';
import { importOnlyThread } from '../support/only-thread.js';

const PLAN_FILE = '/home/dev/.claude/plans/calm-tide.md';
const REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n";
const start = [prompt('u1', null, 'first'), reply('a1', 'u1', 'ok')];

async function read(lines) {
  const home = newHome();
  writeSession(home, lines);
  return { home, ...(await importOnlyThread(home)) };
}

test('reads and searches are kept, but are neither listed nor found, and a failed call leaves nothing', async () => {
  const { home, notes } = await read([
    start,
    tool('t1', 'a1', 'Read', { file_path: 'fares.js' }, 'text'),
    tool('t2', 't1', 'Grep', { pattern: 'fares', path: 'src' }, 'fares.js'),
    tool('t3', 't2', 'Read', { file_path: 'gone.js' }, 'File does not exist.', { error: true }),
    tool('t4', 't3', 'Edit', { file_path: 'fares.js' }, '<tool_use_error>Not found.</tool_use_error>', { error: true }),
  ]);
  expect(notes).toEqual(['read Read fares.js', 'search fares']);
  expect(await home.memory.log()).toHaveLength(2);
  expect((await home.memory.recall('fares')).results).toEqual([]);
});

test('a result that was written before its call still counts', async () => {
  const { notes } = await read([
    start,
    toolResult('r', 'c', 'Updated.'),
    toolUse('c', 'a1', 'Edit', { file_path: 'fares.js' }),
  ]);
  expect(notes).toEqual(['edit Edited fares.js']);
});

test('a plan is followed through its file and its verdicts, and a search gives its last version', async () => {
  const { home, notes, records } = await read([
    start,
    tool('t1', 'a1', 'Write', { file_path: PLAN_FILE, content: '# Pier\npine' }, 'Created.'),
    tool('t2', 't1', 'ExitPlanMode', {}, `${REFUSAL}use oak`, { error: true }),
    tool('t3', 't2', 'Edit', { file_path: PLAN_FILE, old_string: 'pine', new_string: 'oak at $&5' }, 'Updated.'),
    tool('t4', 't3', 'ExitPlanMode', {}, 'User has approved your plan.'),
  ]);
  expect(notes.filter((each) => each.startsWith('plan'))).toEqual([
    ...['draft', 'waiting', 'rejected'].map((status) => `plan ${status} # Pier\npine`),
    ...['draft', 'waiting', 'approved'].map((status) => `plan ${status} # Pier\noak at $&5`),
  ]);
  expect([userTexts(records), records.at(-1).files]).toEqual([['first', 'use oak'], [PLAN_FILE]]);
  const { results } = await home.memory.recall('pier', { type: 'plan' });
  expect(results.map((each) => each.text)).toEqual(['# Pier\noak at $&5']);
});

test('the to-do list takes in what TaskList shows', async () => {
  const tasks = [{ id: '6', subject: 'Tar the hull', status: 'pending' }];
  const { notes } = await read([
    start,
    tool('t1', 'a1', 'TaskList', {}, '#6', { toolUseResult: { tasks } }),
    tool('t2', 't1', 'TaskUpdate', { taskId: '9', status: 'completed' }, 'Not found', {
      toolUseResult: { success: false },
    }),
    tool('t3', 't2', 'TaskUpdate', { taskId: '6', status: 'completed' }, 'Updated'),
  ]);
  expect(notes).toEqual(['plan [ ] Tar the hull', 'plan [x] Tar the hull']);
});

test('a goal, a pull request and the branch are each recorded once, and others than the user give notices', async () => {
  const goal = (uuid, met) =>
    node(uuid, 'a1', { type: 'attachment', attachment: { type: 'goal_status', condition: 'Moor', met } });
  const link = { type: 'pr-link', prUrl: 'https://example.test/pull/4' };
  const { notes, thread } = await read([
    start,
    [goal('g1', false), goal('g2', false), goal('g3', true), link, link],
    prompt('n1', 'g3', 'The tide turns.', { origin: { kind: 'peer' }, isMeta: true, gitBranch: 'tides' }),
    reply('a2', 'n1', 'ok', { gitBranch: 'HEAD' }),
  ]);
  expect(notes).toEqual([
    'goal active Moor',
    'goal complete Moor',
    'pull-request https://example.test/pull/4',
    'notice The tide turns.',
  ]);
  expect(thread.branch).toBe('tides');
});

test("a session of the SDK is a program's until it gets a second prompt", async () => {
  const sdk = { entrypoint: 'sdk-ts' };
  const lines = [prompt('u1', null, 'Summarise.', sdk), reply('a1', 'u1', 'ok')];
  const { home, thread } = await read(lines);
  writeSession(home, [lines, prompt('u2', 'a1', 'More.', sdk)]);
  expect([thread.automated, (await importOnlyThread(home)).thread.automated]).toEqual([1, 0]);
  expect((await read(start)).thread.automated).toBe(0);
});

test('two terminals on one session both stay live, and a rewind in one undoes only its own turn', async () => {
  const both = [
    start,
    prompt('x1', 'a1', 'left 1'),
    reply('x1r', 'x1', 'ok'),
    prompt('y1', 'a1', 'right 1'),
    reply('y1r', 'y1', 'ok'),
    prompt('x2', 'x1r', 'left 2'),
    reply('x2r', 'x2', 'ok'),
    prompt('y2', 'y1r', 'right 2'),
    reply('y2r', 'y2', 'ok'),
  ];
  expect(userTexts((await read(both)).records)).toEqual(['first', 'left 1', 'right 1', 'left 2', 'right 2']);
  expect(userTexts((await read([...both, prompt('x3', 'x1r', 'left again')])).records)).toEqual([
    'first',
    'left 1',
    'right 1',
    'right 2',
    'left again',
  ]);
});

test('a terminal also shows that it is live by a reply, or by naming its leaf on exit', async () => {
  const lines = [...start, prompt('x1', 'a1', 'left'), reply('x1r', 'x1', 'ok'), prompt('y1', 'a1', 'right')];
  for (const sign of [reply('x1s', 'x1r', 'and more'), { type: 'last-prompt', leafUuid: 'x1r' }])
    expect(userTexts((await read([...lines, sign])).records)).toEqual(['first', 'left', 'right']);
});
