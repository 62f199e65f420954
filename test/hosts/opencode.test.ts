import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { commandsIn, expectedOf, HOST_HOMES, newHome, userTexts } from '../support/home.js';
import { readRecords, readThread } from '../support/opencode.js';

const ID = 'ses_test';

/** The recorded database, open as OpenCode holds it, with one more session to write to. */
function begin(options) {
  const home = newHome(options).place('opencode');
  const file = path.join(home.root, HOST_HOMES.opencode, 'opencode.db');
  const db = new Database(file);
  onTestFinished(() => db.close());
  db.exec('PRAGMA journal_mode = WAL; PRAGMA foreign_keys = OFF');
  db.prepare(
    `INSERT INTO session (id, project_id, slug, directory, title, version, time_created, time_updated)
     VALUES (?, 'p', 's', ?, 'Test', '1.19.5', 1, 1)`,
  ).run(ID, home.cwd);
  let now = 1_800_000_000_000;
  const add = (info, ...parts) => {
    const id = `msg_${++now}`;
    db.prepare('INSERT INTO message VALUES (?, ?, ?, ?, ?)').run(id, ID, now, now, JSON.stringify(info));
    for (const [index, part] of parts.entries())
      db.prepare('INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)').run(
        `prt_${now}_${index}`,
        id,
        ID,
        now,
        now,
        JSON.stringify(part),
      );
    return id;
  };
  return {
    home,
    db,
    file,
    add,
    say: (text) => add({ role: 'user' }, { type: 'text', text }),
    reply: (...parts) => add({ role: 'assistant', time: { completed: 1 } }, ...parts),
    set: (column, value) => db.prepare(`UPDATE session SET ${column} = ? WHERE id = ?`).run(value, ID),
    log: () => home.memory.log({ thread: ID }),
  };
}

const tool = (name, state) => ({
  type: 'tool',
  tool: name,
  callID: 'call_0',
  state: { status: 'completed', ...state },
});

test('rows are read from the log while OpenCode writes, and only once they are finished', async () => {
  const { db, file, add, say, log } = begin();
  const bytes = fs.readFileSync(file);
  say('"test it"');
  const streaming = { type: 'text', text: 'Runn', time: { start: 1 } };
  const id = add({ role: 'assistant' }, streaming, tool('bash', { status: 'running', input: { command: 'npm test' } }));
  db.exec('BEGIN IMMEDIATE');
  say('not committed');
  expect(await log()).toMatchObject([{ text: 'test it' }]);
  db.exec('ROLLBACK');

  const update = db.prepare('UPDATE part SET data = ? WHERE message_id = ? AND id LIKE ?');
  update.run(JSON.stringify({ type: 'text', text: 'Running.', time: { start: 1, end: 2 } }), id, '%_0');
  update.run(JSON.stringify(tool('bash', { input: { command: 'npm test' }, metadata: { exit: 3 } })), id, '%_1');
  expect(await log()).toMatchObject([{ text: 'test it' }, { text: 'Running.' }, { command: 'npm test', exitCode: 3 }]);
  expect(fs.readFileSync(file).equals(bytes)).toBe(true);
});

test('an undo is followed while it is pending, taken back, or already carried out', async () => {
  const { db, say, reply, set, log } = begin();
  const [, second, third] = ['one', 'two', 'three'].map((text) => [say(text), reply({ type: 'text', text: 'ok' })][0]);
  const said = async () => userTexts(await log());
  const deleteFrom = (id) => db.prepare('DELETE FROM message WHERE session_id = ? AND id >= ?').run(ID, id);
  expect(await said()).toEqual(['one', 'two', 'three']);
  set('revert', JSON.stringify({ messageID: second }));
  expect(await said()).toEqual(['one']);

  set('revert', null);
  deleteFrom(third);
  say('four');
  expect(await said()).toEqual(['one', 'two', 'four']);

  deleteFrom(second);
  say('five');
  expect((await log()).map(({ text }) => text)).toEqual(['one', 'ok', 'five']);
});

test('a failed summary is no state, and words in a refusal or an answer are kept', async () => {
  const { add, reply, log } = begin();
  add({ role: 'user' }, { type: 'compaction' });
  add(
    { role: 'assistant', summary: true, finish: 'error', error: { name: 'APIError' } },
    { type: 'text', text: '## Obj' },
  );
  const error = 'The user rejected permission to use this specific tool call with the following feedback: use trash';
  reply(
    tool('bash', { status: 'error', input: { command: 'rm -r .' }, error }),
    tool('question', { input: { questions: [{ question: 'Colour?' }] }, metadata: { answers: [['Blue']] } }),
    tool('bash', { input: { command: 'sleep 9' }, metadata: { exit: null } }),
    tool('apply_patch', { input: { patchText: '*** Begin Patch\n*** Update File: a.js\n-1\n+2' } }),
  );
  expect(await log()).toMatchObject([
    { text: 'use trash' },
    { text: 'Blue' },
    { exitCode: null },
    { text: 'Edited a.js' },
  ]);
});

test('reads and searches are notes, and so is what a plugin sends as the user', async () => {
  const { home, say, reply } = begin();
  say('<system-reminder>\nA job has ended.\n</system-reminder>');
  reply(
    tool('read', { input: { filePath: '/src' }, output: '<path>/src</path>\n<type>directory</type>' }),
    tool('read', { input: { filePath: '/src/a.js' }, output: '<path>/src/a.js</path>\n<type>file</type>' }),
    tool('grep', { input: { pattern: 'roundFare', path: '/src' } }),
    tool('glob', { input: { pattern: '*.sql' } }),
  );
  expect(await readRecords(home, ID)).toMatchObject([
    { kind: 'notice' },
    { kind: 'read', files: ['/src/a.js'] },
    { kind: 'search', text: 'roundFare', files: ['/src'] },
    { kind: 'search', text: '*.sql' },
  ]);
});

test('a plan is followed through its edits and its approval, from one reading to the next', async () => {
  const { home, say, reply } = begin();
  const filePath = '/work/.opencode/plans/1-tides.md';
  const steps = [
    tool('write', { input: { filePath, content: '1. Round down' } }),
    tool('plan_exit', { status: 'error' }),
    tool('edit', { input: { filePath, oldString: 'down', newString: 'up' } }),
    tool('plan_exit', {}),
  ];
  for (const step of steps) {
    say('go on');
    reply(step);
    await home.memory.import();
  }
  const plans = (await readRecords(home, ID)).filter(({ kind }) => kind === 'plan');
  expect(plans.map(({ status, text }) => `${status}: ${text}`)).toEqual([
    ...['draft', 'waiting', 'rejected'].map((status) => `${status}: 1. Round down`),
    ...['draft', 'waiting', 'approved'].map((status) => `${status}: 1. Round up`),
  ]);
});

test('a run with one prompt counts as automated, until someone goes on with it', async () => {
  const { home, say, set } = begin();
  set('permission', JSON.stringify([{ permission: 'question', action: 'deny', pattern: '*' }]));
  say('describe the last session');
  expect((await readThread(home, ID)).automated).toBeTruthy();
  say('in more words');
  expect((await readThread(home, ID)).automated).toBeFalsy();
});

test('a summary whose parts are still being copied is one state, once they are', async () => {
  const { home, db, add, log } = begin();
  add({ role: 'user' }, { type: 'compaction' });
  const id = add({ role: 'assistant', summary: true, finish: 'stop' }, { type: 'step-start' });
  await home.memory.import();
  const part = JSON.stringify({ type: 'text', text: '## Objective\n- Ship.' });
  db.prepare("INSERT INTO part VALUES ('prt_z', ?, ?, 1, 1, ?)").run(id, ID, part);
  expect(await log()).toMatchObject([{ type: 'state', kind: 'text' }]);
});

test("a subagent's task is not the user's word, and a broken row is reported", async () => {
  const { home, db, say, set, log } = begin();
  set('parent_id', expectedOf('opencode')[0].id);
  db.prepare("UPDATE part SET data = '{' WHERE message_id = ?").run(say('lost'));
  say('list the piers');
  expect((await home.memory.import()).skipped).toMatchObject([
    { reason: expect.stringMatching(/prt_\w+ is not valid/) },
  ]);
  expect(await log()).toMatchObject([{ kind: 'task', text: 'list the piers' }]);
});

test('no other table is read', async () => {
  const { home, db, file } = begin();
  db.exec(
    "CREATE TABLE credential (value TEXT); INSERT INTO credential VALUES ('made up'); PRAGMA wal_checkpoint(TRUNCATE)",
  );
  const page = db.prepare("SELECT rootpage FROM sqlite_master WHERE name = 'credential'").pluck().get();
  const size = db.pragma('page_size', { simple: true });
  db.close();
  fs.writeFileSync(file, fs.readFileSync(file).fill(255, (page - 1) * size, page * size));
  expect(await home.memory.import([file])).toMatchObject({ threads: 2, skipped: [] });
  expect(home.warnings).toEqual([]);
});

test('an unknown version, the newer table and an unknown layout are named, and other hosts go on', async () => {
  const { home, db, say, set, log } = begin();
  set('version', '3.0.1');
  say('hello');
  expect(userTexts(await log())).toEqual(['hello']);
  expect(home.warnings.splice(0)).toEqual([expect.stringContaining('written by OpenCode 3.0.1')]);

  db.prepare("INSERT INTO session_message VALUES ('m', ?, 'user', 1, 1, 1, '{}')").run(ID);
  set('time_updated', 2);
  await log();
  expect(home.warnings.splice(0)).toEqual([expect.stringMatching(/OpenCode 3\.0\.1 .*session_message/)]);

  db.exec('ALTER TABLE session RENAME directory TO folder');
  expect(await home.place('pi').memory.import()).toMatchObject({ threads: 2 });
  expect(home.warnings).toEqual([expect.stringMatching(/written by OpenCode 3\.0\.1, in a layout/)]);
});

test('a damaged database is a warning, and OPENCODE_DB names another', async () => {
  const home = newHome({ env: { OPENCODE_DB: 'mine.db' } }).place('opencode');
  const folder = path.join(home.root, HOST_HOMES.opencode);
  fs.renameSync(path.join(folder, 'opencode.db'), path.join(folder, 'mine.db'));
  const [{ id, commands }] = expectedOf('opencode');
  expect(commandsIn(await home.memory.log({ thread: id }))).toHaveLength(commands.length);

  fs.writeFileSync(path.join(folder, 'mine.db'), 'not a database, by any stretch');
  expect(await home.memory.threads()).toHaveLength(2);
  expect(home.warnings).toEqual([expect.stringMatching(/^Cannot list OpenCode's threads: .*mine\.db/)]);
});

test('an older copy of the database undoes nothing', async () => {
  const { db, say, reply, log } = begin();
  const [, second] = ['one', 'two'].map((text) => [say(text), reply({ type: 'text', text: 'ok' })][0]);
  await log();
  db.prepare('DELETE FROM message WHERE session_id = ? AND id >= ?').run(ID, second);
  expect(userTexts(await log())).toEqual(['one', 'two']);
  say('three');
  expect(userTexts(await log())).toEqual(['one', 'three']);
});

test('a database that has lost its end gives what came before', async () => {
  const { home, db, file, say, reply, log } = begin();
  say('early');
  reply({ type: 'text', text: 'ok' });
  db.pragma('wal_checkpoint(TRUNCATE)');
  say('late '.repeat(20_000));
  db.close();
  fs.truncateSync(file, fs.statSync(file).size - 8192);
  expect(await home.memory.import([file])).toMatchObject({
    threads: 3,
    skipped: [{ file, reason: expect.stringMatching(/ses_test is cut short.*malformed/) }],
  });
  expect(userTexts(await log())).toEqual(['early']);
});

test('one unreadable database stops neither the others, nor a clone, nor the other paths', async () => {
  const home = newHome().place('opencode');
  const file = home.write(path.join(HOST_HOMES.opencode, 'opencode-dev.db'), 'not a database, by any stretch');
  const clone = await home.memory.clone('n2', { thread: expectedOf('opencode')[0].id });
  expect(fs.existsSync(clone.path)).toBe(true);
  expect(home.warnings).toEqual([expect.stringContaining('opencode-dev.db')]);

  const skipped = [{ file, reason: 'file is not a database' }];
  expect(await newHome().memory.import([path.dirname(file)])).toMatchObject({ threads: 2, skipped });
  expect(await newHome().memory.import([file, clone.path])).toMatchObject({ threads: 1, skipped });
});

test("a folder's databases are imported if they are OpenCode's, whatever their names", async () => {
  const home = newHome().place('opencode');
  fs.renameSync(path.join(home.root, HOST_HOMES.opencode, 'opencode.db'), home.write('saved/laptop/june.db', ''));
  new Database(home.write('saved/shop.db', '')).exec('CREATE TABLE session (id)').close();
  expect(await home.memory.import([path.join(home.root, 'saved')])).toMatchObject({ threads: 2, skipped: [] });
});

test("a clone names the user's model: from the project, the settings, or the last message", async () => {
  const home = newHome().place('opencode');
  const modelOf = async () => {
    const clone = await home.memory.clone('n1', { thread: expectedOf('opencode')[0].id });
    expect(clone.resume).toBe(`opencode import ${clone.path} && opencode -s ${clone.id}`);
    return Object.values(JSON.parse(fs.readFileSync(clone.path, 'utf8')).messages[0].info.model);
  };
  expect(await modelOf()).toEqual(['scripted', 'scripted-1']);
  home.write('.config/opencode/opencode.jsonc', '{ // mine\n "model": "router/acme/large", }');
  expect(await modelOf()).toEqual(['router', 'acme/large']);
  home.write('work/opencode.json', '{"model": "local/small"}');
  expect(await modelOf()).toEqual(['local', 'small']);
});
