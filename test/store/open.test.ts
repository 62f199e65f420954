import fs from 'node:fs';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { newHome, ran, user } from '../support/home.js';

const fileOf = (home) => `${home.env.MEMORYCTL_HOME}/memory.db`;

test('the store is private, and keeps the files that a sandboxed reader needs', () => {
  const home = newHome();
  expect(home.cli(['import']).status).toBe(0);
  const modes = ['', '/memory.db', '/memory.db-wal', '/memory.db-shm'].map(
    (name) => fs.statSync(home.env.MEMORYCTL_HOME + name).mode & 0o777,
  );
  expect(modes).toEqual([0o700, 0o600, 0o600, 0o600]);
});

test('a store of a newer format is refused by name, and left alone', () => {
  const home = newHome();
  home.cli(['import']);
  const db = new Database(fileOf(home));
  db.pragma('user_version = 99');
  db.close();
  const before = fs.readFileSync(fileOf(home));
  expect(home.cli(['threads'])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/format 99.*Upgrade memoryctl/),
  });
  expect(fs.readFileSync(fileOf(home)).equals(before)).toBe(true);
});

test('a file that is no store is named', () => {
  const home = newHome();
  home.write(fileOf(home), 'not a database, but long enough to be taken for the header of one'.repeat(3));
  expect(home.cli(['threads'])).toMatchObject({ status: 1, stderr: expect.stringContaining(fileOf(home)) });
});

test('equal outputs are stored once, compressed, and come back whole', async () => {
  const home = newHome();
  const output = 'a line of output ✓\n'.repeat(200_000);
  await home.importRecords([ran('make a', 0, output), ran('make b', 0, output)]);
  const db = new Database(fileOf(home), { readonly: true });
  expect(
    db.prepare('SELECT count(DISTINCT blob) AS blobs, sum(length(deflated)) < 100000 AS small FROM blob_parts').get(),
  ).toEqual({ blobs: 1, small: 1 });
  db.close();
  expect(Buffer.from(output).equals(await home.memory.recover((await home.memory.log())[1].ref))).toBe(true);
});

test('refs are the same in every store, and in every release', async () => {
  const home = newHome().place('demo');
  await home.importRecords([user('hello', { id: 'm1' }), user('hello')]);
  const refs = async (thread) => (await home.memory.log({ thread })).map((each) => each.ref);
  expect([await refs('t1'), (await refs('3c10ec1c')).slice(0, 4)]).toMatchInlineSnapshot(`
    [
      [
        "m_5768a4f692",
        "m_332874b6ea",
      ],
      [
        "m_67b2ccc2cd",
        "c_9885590c17",
        "c_c77201ca06",
        "c_244cbdecec",
      ],
    ]
  `);
});
