import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { commandsIn, expectedOf, HOST_HOMES, newHome, ROOT, userTexts } from '../support/home.js';
import { readRecords } from '../support/opencode.js';

const ID = 'ses_test';
const [MAIN, FORK] = expectedOf('opencode2');

function open(home) {
  const db = new Database(path.join(home.root, HOST_HOMES.opencode, 'opencode.db'));
  onTestFinished(() => db.close());
  db.exec('PRAGMA journal_mode = WAL; PRAGMA foreign_keys = OFF');
  return db;
}

/** Writes to one session as OpenCode 2 does. */
function writerOf(home, db, id) {
  db.prepare(
    `INSERT INTO session_v2 (id, project_id, slug, directory, version, time_created, time_updated)
     VALUES (?, 'p', 's', ?, '2.2.5', 1, 1)`,
  ).run(id, home.cwd);
  let [seq, now] = [0, 1_900_000_000_000];
  const add = (type, data, message = `msg_${id}_${seq}`, at = ++now) => {
    const row = [message, id, type, seq++, at, at, JSON.stringify({ time: { created: at, completed: at }, ...data })];
    db.prepare('INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?, ?)').run(row);
    return message;
  };
  return {
    add,
    say: (text) => add('user', { text }),
    reply: (...content) => add('assistant', { content }),
    update: (message, data) =>
      db.prepare('UPDATE session_message SET data = ? WHERE id = ?').run(JSON.stringify(data), message),
    log: () => home.memory.log({ thread: id }),
  };
}

function begin() {
  const home = newHome().place('opencode2', HOST_HOMES.opencode);
  const db = open(home);
  return { home, db, ...writerOf(home, db, ID) };
}

/** The recorded database of OpenCode 1, with a step that adds the empty tables of OpenCode 2. */
function beginBeforeUpgrade() {
  const home = newHome().place('opencode');
  const db = open(home);
  const dump = fs.readFileSync(path.join(ROOT, 'fixtures/opencode2/opencode.sql'), 'utf8');
  const upgrade = () => db.exec(`DROP TABLE session_message; ${dump.match(/^CREATE [^;]+;/gm).join('')}`);
  return { home, db, upgrade };
}

const text = (words) => ({ type: 'text', text: words });
const tool = (name, input, output = '', metadata = {}) => ({
  type: 'tool',
  id: `call_${name}`,
  name,
  state: { status: 'completed', input, content: [text(output)], metadata },
});

test('the recorded sessions are imported, a fork shares its records, and a dropped rule is noticed', async () => {
  const { memory, warnings } = newHome().place('opencode2', HOST_HOMES.opencode);
  const [main, fork] = await Promise.all([MAIN, FORK].map(({ id }) => memory.log({ thread: id })));
  expect([userTexts(main), userTexts(fork)]).toEqual([MAIN.userMessages, FORK.userMessages]);
  expect(commandsIn(main)).toHaveLength(MAIN.commands.length);
  expect(main.filter(({ type }) => type === 'command')).toMatchObject(MAIN.commands);
  expect(fork.slice(0, 9).map(({ ref }) => ref)).toEqual(main.slice(0, 9).map(({ ref }) => ref));
  const { dropped } = await memory.diff(['n1', 'n2'], { thread: MAIN.id });
  expect(dropped.map((each) => each.text)).toContain('Never edit files in `migrations/` by hand.');
  expect(warnings).toEqual([]);
});

test("a reply's content is read from session_part where it lies there, and without that table", async () => {
  const { db, say, reply, log } = begin();
  say('test it');
  const message = reply();
  expect(await log()).toHaveLength(1);
  const insert = db.prepare("INSERT INTO session_part VALUES (?, ?, ?, 'x', NULL, 1, 1, ?)");
  insert.run(message, ID, 10, JSON.stringify(text('It fails.')));
  insert.run(message, ID, 9, JSON.stringify(tool('shell', { command: 'npm test' }, '1 failing', { exit: 1 })));
  expect(await log()).toMatchObject([{ text: 'test it' }, { exitCode: 1 }, { text: 'It fails.' }]);

  db.exec('DROP TABLE session_part');
  reply(text('Inline.'));
  expect((await log()).at(-1)).toMatchObject({ text: 'Inline.' });
});

test('what is still running is read once it has ended, even behind later messages', async () => {
  const { home, add, say, reply, update, log } = begin();
  const typed = { shellID: 'sh_1', command: 'make', status: 'running' };
  const command = add('shell', typed);
  say('serve it');
  reply(tool('shell', { command: 'echo "a">\nb' }, 'Moved.', { status: 'running', shellID: 'sh_2' }));
  const summary = add('compaction', { status: 'running', summary: '## Obj' });
  expect(await log()).toMatchObject([{ text: 'serve it' }, { exitCode: null }]);
  update(summary, { status: 'failed' });
  say('well?');
  const streaming = add('assistant', { time: {}, content: [text('Wait')] });
  expect(await log()).toHaveLength(3);

  update(streaming, { time: { completed: 1 }, content: [text('Waiting.')] });
  update(command, { ...typed, status: 'exited', exit: 2 });
  add('synthetic', {
    description: 'echo "a">\nb',
    text: '<shell id="sh_2" state="completed" command="echo "a">\nb">\nout\n\nExited with code 4\n</shell>',
    metadata: { source: 'shell', shellID: 'sh_2', jobID: 'sh_2', exit: 4 },
  });
  const records = await log();
  expect(records).toMatchObject([{}, { exitCode: 4 }, {}, { command: 'make', exitCode: 2 }, { text: 'Waiting.' }]);
  expect(Buffer.from(await home.memory.recover(records[1].ref)).toString()).toBe('out');
});

test("reads, searches and to-do lists are notes, and only a person's words are the user's", async () => {
  const { home, add, reply } = begin();
  add('user', { text: 'check the tides', metadata: { schedule: { id: 'sch_1' } } });
  add('synthetic', { text: 'The server restarted.' });
  add('system', { text: 'The tools have changed.' });
  const rejected = (message) => ({
    ...tool('shell', {}),
    state: { status: 'error', input: { command: 'rm x' }, error: { type: 'permission.rejected', message } },
  });
  reply(
    tool('read', { path: 'src' }, 'Read directory src, entries 1-2'),
    tool('read', { path: 'src/a.js' }, 'Read file src/a.js'),
    tool('grep', { pattern: 'roundFare', path: 'src' }),
    tool('todowrite', { todos: [{ content: 'Round', status: 'completed' }] }),
    rejected('Permission denied: shell'),
    rejected('use trash'),
  );
  add('location-switched', { previous: { location: { directory: path.join(home.cwd, 'before') } } });
  expect(await readRecords(home, ID)).toMatchObject([
    { kind: 'notice' },
    { kind: 'read', text: `Read ${path.join(home.cwd, 'before/src/a.js')}` },
    { kind: 'search', text: 'roundFare' },
    { kind: 'plan', text: '[x] Round' },
    { role: 'user', text: 'use trash' },
  ]);
});

test('an upgrade doubles nothing, keeps what the copies lost, and follows both versions', async () => {
  const { home, db, upgrade } = beginBeforeUpgrade();
  const [old, { id, userMessages }] = expectedOf('opencode');
  const before = await home.memory.log({ thread: id });
  upgrade();
  const { add, say, log } = writerOf(home, db, id);
  const rows = db.prepare('SELECT * FROM message WHERE session_id = ? ORDER BY time_created, id').all(id);
  for (const row of rows) add(JSON.parse(row.data).role, { text: 'a poorer copy' }, row.id, row.time_created);
  expect(await log()).toEqual(before);
  expect((await home.memory.threads()).map((each) => each.id).sort()).toEqual([old.id, id].sort());

  const sayInV1 = (words, at) => {
    db.prepare('INSERT INTO message VALUES (?, ?, ?, ?, ?)').run(`msg_${at}`, id, at, at, '{"role":"user"}');
    const part = [`prt_${at}`, `msg_${at}`, id, at, at, JSON.stringify(text(words))];
    db.prepare('INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)').run(part);
  };
  const lastPrompt = rows.findLast((row) => JSON.parse(row.data).role === 'user');
  db.prepare('DELETE FROM session_message WHERE time_created >= ?').run(lastPrompt.time_created);
  db.exec("CREATE TABLE kv (key, value, time_updated); INSERT INTO kv VALUES ('migration.v1-v2', '{}', 1.85e12)");
  sayInV1('first in version 1', 1_860_000_000_000);
  say('instead, in version 2');
  sayInV1('then in version 1', 1_950_000_000_000);
  const said = [...userMessages.slice(0, -1), 'first in version 1', 'instead, in version 2', 'then in version 1'];
  expect(userTexts(await log())).toEqual(said);
  const fresh = newHome();
  await fresh.memory.import([db.name]);
  expect(userTexts(await fresh.memory.log({ thread: id }))).toEqual(said);
  expect(home.warnings).toEqual([]);
});

test.each([
  ["CREATE TABLE session_v3 (id, version); INSERT INTO session_v3 VALUES ('ses_3', '3.0.0')", /3\.0\.0.*session_v3/],
  ['ALTER TABLE session_v2 RENAME directory TO folder', /layout .*directory/],
])('after an upgrade to an unknown layout, that is said and the old sessions are read: %s', async (sql, warning) => {
  const { home, db, upgrade } = beginBeforeUpgrade();
  upgrade();
  db.exec(sql);
  expect(await home.memory.threads()).toHaveLength(2);
  expect(home.warnings).toEqual([expect.stringMatching(warning)]);
});

test('a clone is written for the version in use, also when one for the other is waiting', async () => {
  const { home, upgrade, db } = beginBeforeUpgrade();
  const clone = () => home.memory.clone('n1', { thread: expectedOf('opencode')[0].id });
  const first = await clone();
  upgrade();
  writerOf(home, db, ID);
  db.exec('UPDATE session_v2 SET time_updated = 2e12');
  const second = await clone();
  expect(first.resume).toMatch(/^opencode import /);
  expect(second.resume).toBe(`opencode session import ${second.path} && opencode -s ${second.id}`);
  expect(JSON.parse(fs.readFileSync(second.path, 'utf8')).messages[1]).toMatchObject({ type: 'user' });
  const said = async ({ id }) => userTexts(await home.memory.log({ thread: id }));
  expect(await said(second)).toEqual(await said(first));
});
