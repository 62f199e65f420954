import fs from 'node:fs';
import { expect, test } from 'vitest';
import { commandsIn, jsonl, newHome, textOf, userTexts } from '../support/home.js';
import { importOnlyThread } from '../support/only-thread.js';

const ID = '0190aaaa-0000-7000-8000-00000000000a';
const NAME = `2026-01-02T03-04-05-000Z_${ID}.jsonl`;
const header = (home, more = { version: 3 }) => ({ type: 'session', id: ID, timestamp: at(0), cwd: home.cwd, ...more });
const at = (second) => new Date(Date.UTC(2026, 0, 2, 3, 4, second)).toISOString();
const message = (role, content, more) => ({ type: 'message', message: { role, content, ...more } });
const said = (text) => message('user', text);
const replied = (text) => message('assistant', [{ type: 'text', text }]);
const called = (name, input, text, more) => [
  message('assistant', [{ type: 'toolCall', id: 'call_0', name, arguments: input }]),
  message('toolResult', [{ type: 'text', text }], { toolCallId: 'call_0', isError: false, ...more }),
];
/** Entries e<first>, e<first + 1>, ..., each under the one before. */
const chain = (entries, first = 1, parent = first > 1 ? `e${first - 1}` : null) =>
  entries.flat().map((entry, index) => ({
    id: `e${first + index}`,
    parentId: index > 0 ? `e${first + index - 1}` : parent,
    timestamp: at(first + index),
    ...entry,
  }));
const save = (home, entries) => home.write(`.pi/agent/sessions/--work--/${NAME}`, jsonl(entries));
const logOf = (home) => home.memory.log({ thread: ID });

test('going back undoes a branch, and returning to it brings it back', async () => {
  const home = newHome();
  const file = save(home, [header(home), ...chain([said('start'), replied('ok'), said('try cents'), replied('no')])]);
  expect(userTexts(await logOf(home))).toEqual(['start', 'try cents']);

  fs.appendFileSync(
    file,
    jsonl(chain([{ type: 'branch_summary', summary: 'Cents failed.' }, said('keep dollars')], 5, 'e2')),
  );
  const log = await logOf(home);
  expect(userTexts(log)).toEqual(['start', 'keep dollars']);
  expect(log.filter(({ type }) => type === 'note')).toMatchObject([{ text: 'Cents failed.' }]);
  expect(await home.memory.states({ thread: ID })).toEqual([]);

  fs.appendFileSync(file, jsonl(chain([said('cents after all')], 7, 'e4')));
  expect(userTexts(await logOf(home))).toEqual(['start', 'try cents', 'cents after all']);
});

test('a version 1 file keeps its refs when pi migrates it, and equal messages stay apart', async () => {
  const home = newHome();
  const entries = chain([
    said('yes'),
    { ...said('yes'), timestamp: at(1) },
    { type: 'compaction', summary: '## Goal\nShip.' },
  ]);
  save(home, [header(home, {}), ...entries.map((entry) => ({ ...entry, id: undefined, parentId: undefined }))]);
  const before = (await logOf(home)).map(({ ref }) => ref);
  expect(before).toHaveLength(3);

  save(home, [header(home), ...entries, ...chain([said('more')], 4)]);
  expect((await logOf(home)).map(({ ref }) => ref)).toEqual([...before, expect.any(String)]);
});

test('a lost line is reported and undoes nothing, and a session written twice is read once', async () => {
  const home = newHome();
  const [first, , ...rest] = chain([said('one'), replied('ok'), said('two'), { type: 'message' }]);
  const file = save(home, [header(home), first, '{"type":"mess', ...rest, header(home), first, ...rest]);
  expect((await home.memory.import()).skipped).toMatchObject([
    { file, line: 3 },
    { file, line: 5 },
  ]);
  expect(userTexts(await logOf(home))).toEqual(['one', 'two']);
});

test('exit codes come from the end of a failure, and a long output from its file', async () => {
  const home = newHome();
  const full = home.write('tmp/pi-bash-0123456789abcdef.log', 'first\nlast\n');
  const cut = (file) => `last\n\n[Showing lines 2-2 of 2. Full output: ${file}]\n\nCommand exited with code 3`;
  const bash = (command, text, isError) => called('bash', { command }, text, { isError });
  const entries = [
    bash('echo', 'Command exited with code 9', false),
    bash('sleep 9', 'Command timed out after 1 seconds', true),
    bash('long', cut(full), true),
    bash('other', cut(home.write('notes.txt', 'private')), true),
    message('bashExecution', undefined, { command: 'yes', output: 'y', cancelled: true }),
  ];
  save(home, [header(home), ...chain(entries)]);
  const log = await logOf(home);
  expect(commandsIn(log)).toEqual([
    ['echo', 0],
    ['sleep 9', null],
    ['long', 3],
    ['other', 3],
    ['yes', null],
  ]);
  expect(textOf(await home.memory.recover(log[2].ref))).toBe('first\nlast\n');
  expect(textOf(await home.memory.recover(log[3].ref))).not.toContain('private');
});

test("a skill's and a file's text are not the user's words", async () => {
  const home = newHome();
  const skill = '<skill name="review" location="/s/SKILL.md">\nAlways nitpick.\n</skill>\n\nthe cart';
  save(home, [header(home), ...chain([said(skill), said('<file name="/w/a.md">\nNever ship.\n</file>\nread this')])]);
  expect(userTexts(await logOf(home))).toEqual(['/skill:review the cart', '@/w/a.md read this']);
});

test('a clone tells of the turns that a compaction kept out of its summary', async () => {
  const home = newHome();
  const compaction = { type: 'compaction', summary: '## Goal\nShip.', firstKeptEntryId: 'e3' };
  const entries = [
    said('start'),
    replied('ok'),
    said('deploy'),
    called('bash', { command: 'make deploy' }, 'up'),
    compaction,
  ];
  save(home, [header(home), ...chain(entries)]);
  const { path } = await home.memory.clone('n1', { thread: ID });
  const sent = fs.readFileSync(path, 'utf8').split('\n').slice(2).join('\n');
  expect(sent).toMatch(/"start"[^]*Ship\.[^]*"deploy"[^]*make deploy/);
});

test('an unknown version is named, and read as far as it can be', async () => {
  const home = newHome().place('claude');
  save(home, [header(home, { version: 4 }), ...chain([said('hello'), { type: 'hologram' }])]);
  expect(await home.memory.import()).toMatchObject({ threads: 4, skipped: [] });
  expect(home.warnings).toEqual([expect.stringContaining('this pi session has format version 4')]);
  expect(userTexts(await logOf(home))).toEqual(['hello']);
});

test("the user's variables and settings move the sessions, and a project's do not", async () => {
  const found = async (env, settings) => {
    const home = newHome({ env });
    home.write(`moved/${NAME}`, jsonl([header(home), ...chain([said('hello')])]));
    if (settings) home.write(settings, '{"sessionDir": "~/moved"}');
    return (await home.memory.threads()).length;
  };
  expect(await found({ PI_CODING_AGENT_SESSION_DIR: '~/moved' })).toBe(1);
  expect(await found({ PI_CODING_AGENT_DIR: '~/agent' }, 'agent/settings.json')).toBe(1);
  expect(await found({}, 'work/.pi/settings.json')).toBe(0);
});

test("reads, searches, to-dos and an extension's messages are notes, and a refused call is nothing", async () => {
  const home = newHome();
  const todos = [{ id: 1, text: 'Moor', done: true }];
  const entries = [
    said('go'),
    called('read', { path: 'fares.js' }, 'text'),
    called('grep', { pattern: 'fare' }, 'fares.js:1'),
    called('bash', { command: 'rm -r build' }, 'Blocked in plan mode.', { isError: true }),
    called('todo', { action: 'toggle' }, 'Done', { details: { action: 'toggle', todos } }),
    { type: 'custom_message', content: 'The build ended.', display: true },
    { type: 'custom_message', content: 'You are in plan mode.', display: false },
  ];
  save(home, [header(home), ...chain(entries)]);
  const { notes, records } = await importOnlyThread(home);
  expect(notes).toEqual(['read Read fares.js', 'search fare', 'plan [x] Moor', 'notice The build ended.']);
  expect(commandsIn(records)).toEqual([]);
});
