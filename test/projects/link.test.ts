import { expect, test } from 'vitest';
import { newMachine } from '../support/projects.js';
import { storeOfFormat } from '../support/released-store.js';
import { storeFile, withDatabase } from '../support/store.js';

const FERRY = 'https://example.test/acme/ferry.git';

test('a folder that was gone before it was seen is named, linked with its subfolders, and parted again', async () => {
  const { home, at, init, say, titles, run } = newMachine();
  say('old/ferry', 'top');
  say('old/ferry/web', 'below');
  say('old/ferry2', 'next door');
  for (const args of [['recall', 'top'], ['recall'], ['threads'], ['status']]) {
    const { stdout, stderr } = home.cli(args);
    expect(stdout + stderr).toContain('memoryctl link');
  }
  expect(home.cli(['link']).stdout).toMatch(/0 threads.*\n {2}~\/work\nOther folders[^]*~\/old\/ferry\n/);
  expect(home.cli(['link', '../old/ferry']).stdout).toMatch(
    /2 threads, from:\n {2}~\/work\n {2}~\/old\/ferry {2}\(gone\)\nTo part/,
  );
  say('work', 'new');
  await run('work', (memory) => memory.backup(at('backup.db')));
  await run('work', (memory) => memory.link('../old/ferry', { remove: true }));
  expect(await titles('work')).toEqual(['new']);
  await run('work', (memory) => memory.import([at('backup.db')]));
  expect(await titles('work')).toEqual(['below', 'new', 'top']);
  init('old/ferry');
  expect([await titles('old/ferry'), await titles('work')]).toEqual([[], ['below', 'new', 'top']]);
});

test('clones can be parted and joined again', async () => {
  const { at, init, clone, say, titles, run } = newMachine();
  init('one', FERRY);
  clone('one', 'two', FERRY);
  for (const name of ['one', 'two']) say(name, name);
  await run('one', (memory) => memory.link(at('two'), { remove: true }));
  expect([await titles('one'), await titles('two')]).toEqual([['one'], ['two']]);
  await run('two', (memory) => memory.link(at('one')));
  expect(await titles('one')).toEqual(['one', 'two']);
});

test('a repository that was made anew can be linked to its own past', async () => {
  const { init, remove, say, titles, run } = newMachine();
  init('ferry');
  say('ferry', 'before');
  await titles('ferry');
  remove('ferry/.git');
  init('ferry', undefined, 'afresh');
  expect(await titles('ferry')).toEqual([]);
  expect(await run('ferry', (memory) => memory.link('.'))).toMatchObject({ threads: 1, orphans: [] });
  expect(await run('ferry', (memory) => memory.link('.', { remove: true }))).toMatchObject({ threads: 0 });
});

test('a wrong folder is refused by name', async () => {
  const { home, init, say } = newMachine();
  init('work');
  say('old/ferry', 'top');
  const { memory } = home;
  await expect(memory.link('../old/fery')).rejects.toThrow(/old\/fery is not there.*Nearest: \S+old\/ferry/);
  await expect(memory.link('typo')).rejects.toThrow(/typo is not there/);
  await expect(memory.link('.git/HEAD')).rejects.toThrow(/HEAD is a file/);
  await expect(memory.link('../tmp', { remove: true })).rejects.toThrow(/is not another folder of this project/);
  await expect(memory.link(undefined, { remove: true })).rejects.toThrow(/Name the project's other folder/);
});

test.each([1, 4])(
  'a store of format %i follows a later move, and can be linked to a folder that is gone',
  async (format) => {
    const { home, at, init, copy, remove, run } = newMachine();
    const { answers, place } = storeOfFormat(format);
    place(home);
    init('ferry');
    const [here, gone] = answers.threads.filter(({ parent }) => parent === null).map(({ id }) => id);
    withDatabase(storeFile(home), (db) => {
      db.exec('DELETE FROM workspaces');
      const attach = db.prepare('INSERT INTO workspaces SELECT ?, key FROM threads WHERE id = ?');
      attach.run(at('ferry/.git'), here);
      attach.run(at('lost/.git'), gone);
    });
    const ids = (name) => run(name, async (memory) => (await memory.threads()).map(({ id }) => id).sort());
    expect(await ids('work')).toEqual([]);
    copy('ferry', 'boat');
    remove('ferry');
    expect(await ids('boat')).toEqual([here]);
    await run('boat', (memory) => memory.link(at('lost')));
    expect(await ids('boat')).toEqual([here, gone].sort());
  },
);
