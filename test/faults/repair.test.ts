import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import * as claude from '../support/claude.js';
import { newHome, ran, user, userTexts } from '../support/home.js';
import { connect } from '../support/mcp.js';
import { expectWhole, storeOfFormat } from '../support/released-store.js';
import { expectSound, noise, overwrite, storeFile, visible, withDatabase } from '../support/store.js';

const json = (home, ...args) => JSON.parse(home.cli(['--json', ...args]).stdout);
const reopened = (home) => newHome({ env: home.env });

/** Changes bytes in the file of a store that nobody has open. */
function changeText(file, from, to) {
  const before = fs.readFileSync(file, 'latin1');
  expect(before).toContain(from);
  fs.writeFileSync(file, before.replaceAll(from, to), 'latin1');
}

const FIRST_PAGE_HARMS = {
  'its first bytes': (file) => overwrite(file, 0, Buffer.alloc(16, 'x')),
  'its page size': (file) => overwrite(file, 16, Buffer.from([0x12, 0x34])),
  'its page count': (file) => overwrite(file, 28, Buffer.from([0, 0, 0, 9])),
  'its format, to noise': (file) => overwrite(file, 60, Buffer.alloc(4, 'x')),
  'its format, to zero': (file) => overwrite(file, 60, Buffer.alloc(4)),
  'its format, to an earlier one': (file) => overwrite(file, 63, Buffer.from([4])),
  'the whole page': (file) => overwrite(file, 0, Buffer.alloc(4096)),
};

describe('after damage to the first page', () => {
  test.each(Object.keys(FIRST_PAGE_HARMS))('(%s) a repair saves every row', async (harm) => {
    const home = newHome();
    await home.importRecords([user('only in the store'), ran('make', 0, noise(1, 50_000))]);
    const expected = await visible(home);
    home.memory.close();
    FIRST_PAGE_HARMS[harm](storeFile(home));
    const later = reopened(home);
    expect(await later.memory.doctor({ repair: true })).toMatchObject({
      ok: true,
      repaired: [expect.stringContaining('all its 2 records')],
    });
    expect(await visible(later)).toEqual(expected);
  });

  test.each([1, 4])('a store of format %i is saved whole', async (format) => {
    const [home, { place, answers }] = [newHome(), storeOfFormat(format)];
    FIRST_PAGE_HARMS['the whole page'](place(home));
    await home.memory.doctor({ repair: true });
    await expectWhole(home, answers);
  });
});

describe('what was forgotten or excluded', () => {
  const HARMS = {
    'has lost its header': FIRST_PAGE_HARMS['its first bytes'],
    'is all noise': (file) => fs.writeFileSync(file, noise(1, 40_000)),
    'is deleted': (file) => fs.rmSync(file),
    'is replaced by an older copy': (file, older) => fs.writeFileSync(file, older),
  };

  test.each(Object.keys(HARMS))('stays out when the database %s', (harm) => {
    const home = newHome();
    claude.writeSession(home, [claude.prompt('a', null, 'hello'), claude.prompt('b', 'a', 'my word is qwzplumx')]);
    const { ref } = json(home, 'log')[1];
    const older = fs.readFileSync(storeFile(home));
    home.cli(['forget', ref, '--yes']);
    home.cli(['exclude', home.env.TMPDIR]);
    HARMS[harm](storeFile(home), older);
    expect(json(home, 'doctor', '--repair').ok).toBe(true);
    expect(userTexts(json(home, 'log'))).toEqual(['hello']);
    expect(json(home, 'exclude').excluded).toMatchObject([{ folder: home.env.TMPDIR }]);
  });

  test('does not stay out once that is undone', async () => {
    const home = newHome();
    claude.writeSession(home, [claude.prompt('a', null, 'hello'), claude.prompt('b', 'a', 'again')]);
    const { ref } = (await home.memory.log())[1];
    await home.memory.forget([ref]);
    await home.memory.exclude([home.cwd]);
    await home.memory.unforget([ref]);
    await home.memory.exclude([home.cwd], { remove: true });
    home.memory.close();
    fs.rmSync(storeFile(home));
    expect(userTexts(json(home, 'log'))).toEqual(['hello', 'again']);
  });
});

describe('a changed byte', () => {
  test.each([
    ['message', 'Keep 30', 'Keep 10'],
    ['summary', 'port 8080', 'port 8081'],
  ])('in a %s is shown as damage, found, and mended from the transcript', (_, from, to) => {
    const home = newHome();
    claude.writeSession(home, [
      claude.prompt('a', null, 'Keep 30 days.'),
      claude.compaction('b', 'a', 'Use port 8080.'),
    ]);
    const show = (ref) => home.cli(['--json', 'show', ref]).stdout;
    const refs = json(home, 'log').map((entry) => entry.ref);
    const before = refs.map(show);
    changeText(storeFile(home), from, to);
    const ref = refs[from.startsWith('Keep') ? 0 : 1];
    expect(show(ref)).toContain('Damaged in the store');
    expect(json(home, 'doctor').problems).toMatchObject([{ problem: expect.stringContaining(ref) }]);
    expect(json(home, 'doctor', '--repair').ok).toBe(true);
    expect(refs.map(show)).toEqual(before);
  });

  test('stays known through an update and a salvage, spares the last backup, and is mended from it', async () => {
    const home = newHome();
    await home.importRecords([user('Keep 30 days.')]);
    const backup = await home.memory.backup('good.db');
    home.memory.close();
    changeText(storeFile(home), 'Keep 30', 'Keep 10');
    withDatabase(storeFile(home), (db) => db.exec('UPDATE records SET at = 5'));
    FIRST_PAGE_HARMS['its first bytes'](storeFile(home));
    const later = reopened(home);
    expect((await later.memory.doctor({ repair: true })).problems).toMatchObject([{ area: 'originals' }]);
    await expect(later.memory.backup(backup.path)).rejects.toThrow('under another name');
    await later.memory.import([backup.path]);
    expect(userTexts(await later.memory.log({ thread: 't1' }))).toEqual(['Keep 30 days.']);
    await expectSound(later);
  });

  test('in a store from before checksums is found in a summary, and mended in a message by its transcript', async () => {
    const home = newHome();
    const file = storeOfFormat(4).place(home);
    fs.chmodSync(file, 0o600);
    const sql = "UPDATE records SET text = '#' || substr(text, 2) WHERE id = (SELECT id FROM records WHERE %s LIMIT 1)";
    withDatabase(file, (db) => {
      db.exec(sql.replace('%s', "fields ->> 'kind' = 'text'"));
      db.exec("UPDATE records SET text = replace(text, 'cookies', 'cookiez') WHERE tag = 'user'");
    });
    expect((await home.memory.doctor()).problems).toMatchObject([
      { problem: expect.stringMatching(/of s_\w+ have changed/) },
    ]);
    const said = async () => userTexts(await home.memory.log({ thread: '3c10ec1c' }))[0];
    expect(await said()).toContain('cookiez');
    home.place('demo');
    expect(await said()).toContain('cookies');
  });

  test('in a store from before checksums is mended by its transcript also after a repair of the header', async () => {
    const home = newHome();
    const file = storeOfFormat(4).place(home);
    fs.chmodSync(file, 0o600);
    withDatabase(file, (db) => db.exec("UPDATE records SET text = replace(text, 'cookies', 'cookiez')"));
    fs.writeFileSync(file, fs.readFileSync(file).fill(0, 0, 100));
    home.place('demo');
    await home.memory.doctor({ repair: true });
    expect(userTexts(await home.memory.log({ thread: '3c10ec1c' }))[0]).toContain('cookies');
  });

  test('is not suspected in odd text, or in a row that memoryctl rewrote', async () => {
    const home = newHome();
    await home.importRecords([user('half \ud83d a pair, \0 and 船', { at: '2026-01-02T03:04:05Z' })]);
    await expectSound(home);
    withDatabase(storeFile(home), (db) => db.exec("UPDATE records SET text = text || '!', at = 7"));
    await expectSound(home);
  });
});

describe('a process that outlives an upgrade', () => {
  test('neither writes nor answers once the store has a newer format', async () => {
    const home = newHome();
    await home.importRecords([user('hello')]);
    const { call } = await connect(home);
    expect((await call('ctx_search', { queries: ['hello'] })).isError).toBe(false);
    withDatabase(storeFile(home), (db) => db.pragma('user_version = 99'));
    expect(await call('ctx_search', { queries: ['hello'] })).toEqual({
      isError: true,
      text: expect.stringContaining('format 99'),
    });
    await expect(home.importRecords([user('later')])).rejects.toThrow('format 99');
    expect(withDatabase(storeFile(home), (db) => db.prepare('SELECT text FROM records').pluck().all())).toEqual([
      'hello',
    ]);
  });

  test('is stopped by the schema if it is of an earlier release', async () => {
    const home = newHome();
    const db = new Database(storeOfFormat(4).place(home));
    onTestFinished(() => void db.close());
    const statements = [
      "INSERT INTO records (id, tag, fields, text) VALUES (x'01', 'user', '{}', 'hi')",
      "INSERT INTO threads (host, id) VALUES ('claude', 't')",
      "INSERT INTO transcripts (host, id) VALUES ('claude', 't')",
    ].map((sql) => db.prepare(sql));
    await home.memory.threads();
    for (const statement of statements) expect(() => statement.run()).toThrow('memoryctl was upgraded');
    expect(() => db.exec("UPDATE records SET text = ''")).toThrow('no such function');
  });
});

describe('backup', () => {
  test('takes in every project', () => {
    const home = newHome();
    claude.writeSession(home, [claude.prompt('a', null, 'We chose kafka.')]);
    expect(json(home, '-C', home.env.TMPDIR, 'backup', 'all.db').threads).toBe(1);
  });

  test.each(['SIGINT', 'SIGKILL'])('leaves no copy after %s', async (signal) => {
    const home = newHome();
    await home.memory.filter(noise(1, 20_000_000), { command: 'cat big' });
    const folders = [path.join(home.root, 'safe'), home.env.MEMORYCTL_HOME];
    fs.mkdirSync(folders[0]);
    const drafts = () => folders.flatMap((folder) => fs.readdirSync(folder)).filter((name) => name.includes('.tmp'));
    const backup = home.start(['backup', '../safe/b.db'], { detached: true });
    while (drafts().length === 0 && backup.child.exitCode === null) await sleep(2);
    process.kill(-backup.child.pid, signal);
    expect((await backup).status).toBe(null);
    await expect.poll(() => [...drafts(), ...fs.readdirSync(folders[0])], { timeout: 10_000 }).toEqual([]);
  });
});
