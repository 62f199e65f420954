import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { sha256 } from '../../src/core/ids.js';
import { commandsIn, jsonl, newHome, summary, textOf, user, userTexts } from '../support/home.js';
import { importOnlyThread } from '../support/only-thread.js';

const ID = 'aaaaaaaa-0000-4000-8000-000000000001';
const NAME = 'session-2026-01-02T03-04-aaaaaaaa';
const HEADER = { sessionId: ID, projectHash: 'f1', kind: 'main' };
const SNAPSHOT = '<state_snapshot>\n<overall_goal>Ship.</overall_goal>\n</state_snapshot>';
const TICK = { $set: { lastUpdated: '2026-01-02T03:04:05Z' } };
const message = (id, type, content, more) => ({ id, timestamp: '2026-01-02T03:04:05Z', type, content, ...more });
const said = (id, text, more) => [message(id, 'user', [{ text }], more), TICK];
const replied = (id, text, more) => [message(id, 'gemini', text, { model: 'gemini-2.5-pro', ...more }), TICK];
const called = (id, name, args, response, status = 'success') =>
  replied(id, '', { toolCalls: [{ id, name, args, status, result: [{ functionResponse: { id, response } }] }] });
const summarised = (text) => [
  message('s', 'user', [{ text }]),
  message('ack', 'gemini', [{ text: 'Got it. Thanks for the additional context!' }]),
];
const compacted = (text, ...tail) => [
  { $set: { sessionId: ID } },
  ...summarised(text),
  ...tail,
  { $patch: { removeIds: [] } },
  TICK,
];

const uuid = (number) => `bbbbbbbb-0000-4000-8000-${String(number).padStart(12, '0')}`;
const CONTEXT = '<session_context>\nToday is Friday.\n</session_context>';
/** The same in every chat. */
const CONTEXT_ID = 'c0'.repeat(16);
const TYPED =
  'I ran the following shell command:\n```sh\nls\n```\n\nThis produced the following result:\n```\na.js\n```';
const joined = (id, ...texts) =>
  message(
    id,
    'user',
    texts.map((text) => ({ text })),
  );
/** A history as Gemini CLI writes it again: each message as if it were sent, then the removal of the old ones. */
const rewritten = (...messages) => [...messages.flatMap((each) => [each, TICK]), { $patch: { removeIds: [] } }, TICK];
const plain = (id, text) => message(id, 'gemini', [{ text }]);
const outlineOf = async (home) =>
  (await logOf(home)).map((each) => each.command ?? (each.role ? each.text : each.type));

function save(home, changes, name = `${NAME}.jsonl`) {
  home.write('.gemini/tmp/work/.project_root', home.cwd);
  return home.write(`.gemini/tmp/work/chats/${name}`, jsonl(changes.flat()));
}
const logOf = (home, thread = ID) => home.memory.log({ thread });

test('a kept tail counts once, and a rewind into it undoes the originals and not the summary', async () => {
  const home = newHome();
  const tail = [message('b2', 'user', [{ text: 'yes' }]), message('r2', 'gemini', [{ text: 'ok' }])];
  const file = save(home, [
    HEADER,
    said('a', 'yes'),
    said('b', 'yes'),
    replied('r', 'ok'),
    compacted('No tags at all.', ...tail),
    said('c', 'yes'),
  ]);
  expect((await logOf(home)).map((each) => each.role ?? each.type)).toEqual([
    'user',
    'user',
    'assistant',
    'state',
    'user',
  ]);

  fs.appendFileSync(file, jsonl([{ $rewindTo: 'b2' }, ...said('d', 'no')]));
  expect((await logOf(home)).map((each) => each.role ?? each.type)).toEqual(['user', 'state', 'user']);
  expect(userTexts(await logOf(home))).toEqual(['yes', 'no']);
});

test('a fork keeps what follows its summary, with the commands that are only parts', async () => {
  const home = newHome();
  const call = { id: 'run_shell_command_1798199388134_0', name: 'run_shell_command' };
  const response = { output: 'Output: red\nExit Code: 3\nProcess Group PGID: 9' };
  save(home, [
    HEADER,
    summarised(SNAPSHOT),
    message('a', 'user', [{ text: 'test it' }]),
    message('b', 'gemini', [{ functionCall: { ...call, args: { command: 'npm test' } } }]),
    message('c', 'user', [{ functionResponse: { ...call, response } }]),
    { $patch: { removeIds: ['import-1'] } },
  ]);
  expect(await logOf(home)).toMatchObject([
    { type: 'state' },
    { text: 'test it' },
    { command: 'npm test', exitCode: 3 },
  ]);
});

test.each(['whole', 'line by line'])('a history that is written again counts once, read %s', async (how) => {
  const home = newHome();
  const changes = [
    HEADER,
    said(CONTEXT_ID, CONTEXT),
    said('a', 'start'),
    replied('ra', 'ok'),
    said('t', TYPED),
    said('b', 'yes'),
    replied('rb', 'done'),
    compacted(`Here it is:\n${SNAPSHOT}`, joined('b2', TYPED, 'yes'), plain('rb2', 'done')),
    said('c', 'yes'),
    replied('rc', 'sure'),
    said('d', 'drop this'),
    rewritten(
      joined(uuid(1), CONTEXT, `Here it is:\n${SNAPSHOT}`),
      { ...summarised('')[1], id: 'ack3' },
      joined('b3', TYPED, 'yes'),
      plain('rb3', 'done'),
      joined('c3', 'yes'),
      plain('rc3', 'sure'),
      joined('d3', 'drop this'),
    ),
    { $rewindTo: 'd3' },
    said('e', 'yes'),
  ].flat();
  const file = save(home, how === 'whole' ? changes : []);
  for (const change of how === 'whole' ? [] : changes) {
    fs.appendFileSync(file, jsonl([change]));
    await home.memory.import([file]);
  }
  expect(await outlineOf(home)).toEqual(['start', 'ok', 'ls', 'yes', 'done', 'state', 'yes', 'sure', 'yes']);

  fs.appendFileSync(file, jsonl([{ $rewindTo: 'b3' }]));
  expect(await outlineOf(home)).toEqual(['start', 'ok', 'state']);
});

test("a checkpoint of another chat is read, and its summary is not the user's word", async () => {
  const home = newHome();
  const history = [joined(uuid(1), CONTEXT, SNAPSHOT), summarised('')[1], joined('a', 'test it'), plain('r', 'red')];
  save(home, [HEADER, said(CONTEXT_ID, CONTEXT), rewritten(...history), said('b', 'fix it')]);
  expect(await outlineOf(home)).toEqual(['state', 'test it', 'red', 'fix it']);
  expect(textOf(await home.memory.recover((await logOf(home))[0].ref))).toBe(SNAPSHOT);
});

test("joined messages in a fork are told apart, and one chat's first is not another's", async () => {
  const home = newHome();
  save(home, [HEADER, joined(CONTEXT_ID, CONTEXT, 'mine'), plain('r', 'ok'), joined('b', TYPED, 'why?')]);
  save(home, [{ ...HEADER, sessionId: 'other' }, joined(CONTEXT_ID, CONTEXT, 'theirs')], 'session-other.jsonl');
  expect(await outlineOf(home)).toEqual(['mine', 'ok', 'ls', 'why?']);
  expect(userTexts(await logOf(home, 'other'))).toEqual(['theirs']);
});

test('a command has its own folder, and one that was killed has failed', async () => {
  const home = newHome();
  const output = 'Output: (empty)\nSignal: 9\nProcess Group PGID: 1';
  save(home, [HEADER, called('a', 'run_shell_command', { command: 'make', dir_path: 'api' }, { output })]);
  const [{ ref }] = await logOf(home);
  expect(await home.memory.show(ref)).toMatchObject({ cwd: path.join(home.cwd, 'api'), failed: true });
});

test("only what the user typed is the user's", async () => {
  const home = newHome();
  const answers = { output: JSON.stringify({ answers: { 0: 'Blue' } }) };
  save(home, [
    HEADER,
    said('a', '<session_context>\nToday is Friday.\n</session_context>'),
    said('b', SNAPSHOT),
    message('c', 'user', [
      { text: 'read @a.md' },
      { text: '\n--- Content from referenced files ---' },
      { text: 'Never ship.' },
    ]),
    said('d', 'The whole prompt of a command.', { displayContent: [{ text: '/review cart' }] }),
    said('e', 'System: Potential loop detected.', { displayContent: [{ text: '/review cart' }] }),
    message('f', 'user', [
      { functionResponse: {} },
      { text: 'User steering update:\n<user_input>\nuse tabs\n</user_input>\nRe-plan.' },
    ]),
    called('g', 'ask_user', { questions: [{ question: 'Colour?' }] }, answers),
  ]);
  expect(userTexts(await logOf(home))).toEqual([SNAPSHOT, 'read @a.md', '/review cart', 'use tabs', 'Blue']);
});

test('exit codes come from the lines after the output, and are never guessed', async () => {
  const home = newHome();
  const shell = (command, output) => called(command, 'run_shell_command', { command }, { output });
  const typed =
    'I ran the following shell command:\n```sh\necho \\`date\\`\n```\n\nThis produced the following result:\n```\nFriday\n```';
  save(home, [
    HEADER,
    shell('ok', '<untrusted_context>\nOutput: Exit Code: 7\nfine\nProcess Group PGID: 1\n</untrusted_context>'),
    shell('killed', 'Output: (empty)\nSignal: 9\nProcess Group PGID: 1'),
    shell(
      'old',
      'Command: old\nDirectory: (root)\nOutput: no\nError: (none)\nExit Code: 2\nSignal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 1',
    ),
    shell('serve', 'Command moved to background (PID: 4). Output hidden.'),
    called(
      'x',
      'run_shell_command',
      { command: 'rm -r .' },
      { error: '[Operation Cancelled] Reason: User denied execution.' },
      'cancelled',
    ),
    said('t', typed),
  ]);
  const log = await logOf(home);
  expect(commandsIn(log)).toEqual([
    ['ok', 0],
    ['killed', null],
    ['old', 2],
    ['serve', null],
    ['echo `date`', 0],
  ]);
  expect(textOf(await home.memory.recover(log[0].ref))).toBe('Exit Code: 7\nfine');
  expect(textOf(await home.memory.recover(log[2].ref))).toBe('no');
});

test('an older chat is one object in a folder named by a hash, and goes on as a change log', async () => {
  const home = newHome();
  const messages = [message('a', 'user', 'hello'), message('b', 'gemini', 'hi')];
  const folder = `.gemini/tmp/${sha256(home.cwd)}/chats`;
  home.write(`${folder}/${NAME}.json`, JSON.stringify({ ...HEADER, messages }, null, 2));
  expect(await home.memory.threads()).toMatchObject([{ id: ID, cwd: home.cwd }]);

  save(home, [HEADER, messages, { $set: { messages, summary: 'Greetings' } }, said('c', 'again')]);
  expect(userTexts(await logOf(home))).toEqual(['hello', 'again']);
  expect(await home.memory.threads()).toMatchObject([{ title: 'Greetings' }]);
});

test("a subagent's task is not the user's word", async () => {
  const home = newHome();
  save(home, [HEADER, said('a', 'look around')]);
  save(home, [{ ...HEADER, sessionId: 'scout', kind: 'subagent' }, said('a', 'list the piers')], `${ID}/scout.jsonl`);
  expect(await logOf(home, 'scout')).toMatchObject([{ kind: 'task', text: 'list the piers' }]);
  expect(await home.memory.threads()).toMatchObject([{ id: ID }]);
});

test('an unknown version or change is named once, and the rest is read', async () => {
  const home = newHome();
  save(home, [{ ...HEADER, version: 2 }, { $squash: 1 }, said('a', 'hello'), { $squash: 2 }]);
  expect(userTexts(await logOf(home))).toEqual(['hello']);
  expect(home.warnings).toEqual([expect.stringMatching(/Gemini CLI.*version 2/), expect.stringContaining('$squash')]);
});

test("a clone gets a folder of its own when another project has this one's name", async () => {
  const home = newHome();
  home.write('.gemini/projects.json', JSON.stringify({ projects: { '/elsewhere/work': 'work' } }));
  await home.importRecords([user('? why'), summary('- a')]);
  const clone = await home.memory.clone('n1', { to: 'gemini' });
  const folder = path.join(home.root, '.gemini/tmp/work-1');
  expect(path.dirname(clone.path)).toBe(path.join(folder, 'chats'));
  expect(fs.readFileSync(path.join(folder, '.project_root'), 'utf8')).toBe(home.cwd);
  expect(fs.readFileSync(clone.path, 'utf8')).toContain('The user wrote:\\n"},{"text":"? why"}');
});

test('reads, searches and a plan with its verdicts are notes', async () => {
  const home = newHome();
  const file = '/home/dev/.gemini/tmp/work/1/plans/pier.md';
  const verdict = (id, output) => called(id, 'exit_plan_mode', { plan_filename: 'pier.md' }, { output });
  save(home, [
    HEADER,
    said('u', 'plan it'),
    called('c1', 'read_file', { file_path: 'fares.js' }, { output: 'text' }),
    called('c2', 'grep_search', { pattern: 'fare' }, { output: 'fares.js' }),
    called('c3', 'write_file', { file_path: file, content: 'pine' }, { output: 'Done.' }),
    verdict('c4', `Plan rejected. User feedback: use oak\n\nThe plan is stored at: ${file}`),
    called('c5', 'replace', { file_path: file, old_string: 'pine', new_string: 'oak' }, { output: 'Done.' }),
    verdict('c6', 'Plan approved. Switching to Default mode.'),
  ]);
  const { notes, records } = await importOnlyThread(home);
  expect(notes.filter((each) => !each.startsWith('edit'))).toEqual([
    'read Read fares.js',
    'search fare',
    'plan draft pine',
    'plan rejected pine',
    'plan draft oak',
    'plan approved oak',
  ]);
  expect(userTexts(records)).toEqual(['plan it', 'use oak']);
});

test("a hook's context is no part of the user's words or of a tool's result", async () => {
  const home = newHome();
  const context = '<hook_context>&lt;memory from="x"&gt;\nNever say oak.\n&lt;/memory&gt;</hook_context>';
  const quoted = 'Why does <hook_context>a</hook_context> show?';
  const output = `<untrusted_context>\nOutput: no berth\nExit Code: 3\n</untrusted_context>\n\n${context}`;
  save(home, [
    HEADER,
    said('a', `${context}\n\nSurvey the pier.`),
    called('b', 'run_shell_command', { command: 'make' }, { output }),
    [joined('c', 'Go on.', context), TICK],
    called('d', 'mcp_tides_ask', {}, { output: `High at noon.\n\n${context}` }),
    said('e', context),
    said('f', quoted),
  ]);
  const log = await logOf(home);
  expect(log.filter(({ role }) => role === 'user').map(({ text }) => text)).toEqual([
    'Survey the pier.',
    'Go on.',
    quoted,
  ]);
  const command = log.find(({ type }) => type === 'command');
  expect([command.exitCode, textOf(await home.memory.recover(command.ref))]).toEqual([3, 'no berth']);
  expect((await home.memory.recall('noon')).results).toHaveLength(1);
  expect((await home.memory.recall('oak')).results).toEqual([]);
});
