import fs from 'node:fs';
import { expect, test } from 'vitest';
import { hashRemote } from '../../src/workspace/remote.js';
import { exec, THREAD, typed, writeRollout } from '../support/codex.js';
import { newMachine } from '../support/projects.js';
import { filesHolding, storeFile, withDatabase } from '../support/store.js';

const FERRY = 'https://example.test/acme/ferry.git';

test('spellings of one remote compare alike, and other remotes do not', () => {
  const spellings = [
    FERRY,
    'git@example.test:Acme/Ferry.git',
    'ssh://git@ssh.example.test:443/acme/ferry',
    'https://dev:p@ss/word@EXAMPLE.test/acme/ferry/',
    'git://example.test/acme/ferry.git/',
    'https://example.test/acme/ferry?token=1',
  ];
  const others = ['https://example.test/acme/ferry2', 'https://other.test/acme/ferry', '/acme/ferry'];
  const count = (urls) => new Set(urls.map((url) => hashRemote(url, '/home/dev/ferry'))).size;
  expect(count(spellings)).toBe(1);
  expect(count([FERRY, ...others])).toBe(4);
  expect(count(['../hub.git', 'file:///home/dev/hub.git', '/home/dev/hub/.git'])).toBe(1);
});

test('a renamed repository keeps its threads, runs and pins, and a new project at its old path gets none', async () => {
  const { init, say, titles, move, run, home } = newMachine();
  init('ferry');
  say('ferry', 'imported');
  await run('ferry', (memory) => memory.filter('old output'));
  await run('ferry', (memory) => memory.pin('Use metric units'));
  await titles('ferry');
  say('ferry/web', 'never imported');
  move('ferry', 'boat');
  init('ferry', undefined, 'unrelated');
  say('ferry', 'newcomer');
  await run('ferry', (memory) => memory.filter('new output'));
  const runs = (name) => run(name, async (memory) => (await memory.ledger()).rows.length);

  expect(await titles('ferry')).toEqual(['newcomer']);
  expect(home.warnings).toEqual([expect.stringMatching(/Another project was in this folder.*memoryctl link/)]);
  expect(await titles('boat')).toEqual(['imported', 'never imported']);
  expect([await runs('ferry'), await runs('boat')]).toEqual([1, 1]);
  const pins = (name) => run(name, async (memory) => (await memory.pins()).length);
  expect([await pins('ferry'), await pins('boat')]).toEqual([0, 1]);
  withDatabase(storeFile(home), (db) => db.exec('DELETE FROM transcripts'));
  expect(await titles('ferry')).toEqual(['newcomer']);
});

test('a plain folder is followed when it is renamed, and back', async () => {
  const { at, say, titles, move } = newMachine();
  say('work', 'notes');
  await titles('work');
  move('work', 'notes');
  expect(await titles('notes')).toEqual(['notes']);
  move('notes', 'work');
  expect(await titles('work')).toEqual(['notes']);
  move('work', 'notes');
  fs.mkdirSync(at('work'));
  expect([await titles('work'), await titles('notes')]).toEqual([[], ['notes']]);
});

test("an empty folder at a repository's old path does not take its threads", async () => {
  const { at, init, say, titles, move } = newMachine();
  init('ferry');
  say('ferry', 'old');
  await titles('ferry');
  move('ferry', 'boat');
  fs.mkdirSync(at('ferry'));
  expect([await titles('ferry'), await titles('boat')]).toEqual([[], ['old']]);
});

test('clones of one remote are one project, even if memoryctl never ran in the first, and no credential is stored', async () => {
  const { init, clone, commit, say, titles, remove, home } = newMachine();
  init('ferry', 'https://dev:quokkazanzibar@example.test/acme/ferry.git');
  commit('ferry');
  say('ferry', 'first');
  clone('ferry', 'second', 'git@example.test:Acme/ferry');
  clone('ferry', 'shallow', FERRY, '--depth', '1');
  init('unrelated', FERRY);
  expect([await titles('second'), await titles('unrelated')]).toEqual([['first'], []]);
  remove('unrelated');
  remove('ferry');
  clone('second', 'ferry', FERRY);
  for (const name of ['ferry', 'shallow']) expect(await titles(name)).toEqual(['first']);
  expect(filesHolding(home, 'quokka')).toEqual([]);
});

test('projects from one template share nothing once they have their own remotes, whatever others they keep', async () => {
  const { init, clone, git, say, titles } = newMachine();
  init('template');
  for (const name of ['one', 'two']) {
    clone('template', name, FERRY);
    git(name, 'remote', 'add', 'upstream', FERRY);
    say(name, name);
  }
  expect(await titles('two')).toEqual(['one', 'two']);
  git('one', 'remote', 'set-url', 'origin', 'https://example.test/dev/one');
  expect([await titles('two'), await titles('one')]).toEqual([['two'], ['one']]);
});

test("a template's threads do not stay with a project that was cloned from it after its folder was removed", async () => {
  const { init, clone, git, remove, say, titles } = newMachine();
  init('template', FERRY);
  say('template', 'template');
  await titles('template');
  clone('template', 'one', FERRY);
  remove('template');
  expect(await titles('one')).toEqual(['template']);
  git('one', 'remote', 'set-url', 'origin', 'https://example.test/dev/one');
  expect(await titles('one')).toEqual([]);
});

test('with no remote, a copy takes over only when the original is gone, and a sibling from its template never', async () => {
  const { init, copy, commit, say, titles, remove } = newMachine();
  init('template');
  for (const name of ['one', 'two']) copy('template', name);
  commit('one');
  say('one', 'one');
  await titles('one');
  copy('one', 'copy');
  expect(await titles('copy')).toEqual([]);
  remove('one');
  expect([await titles('two'), await titles('copy')]).toEqual([[], ['one']]);
  copy('template', 'one');
  expect([await titles('one'), await titles('copy')]).toEqual([[], ['one']]);
});

test("a removed worktree's threads stay with the repository, and a moved nested repository's do not join the outer one", async () => {
  const { init, git, say, titles, move } = newMachine();
  init('ferry');
  init('ferry/nested');
  say('ferry/nested', 'nested');
  git('ferry', 'worktree', 'add', '../tree');
  await titles('ferry');
  say('tree/web', 'in the worktree');
  git('ferry', 'worktree', 'remove', '../tree');
  move('ferry/nested', 'alone');
  expect([await titles('ferry'), await titles('alone')]).toEqual([['in the worktree'], ['nested']]);
});

test("a template's sibling does not take over from a repository whose branch was packed", async () => {
  const { init, copy, commit, git, say, titles, remove } = newMachine();
  init('template');
  for (const name of ['one', 'two']) copy('template', name);
  commit('one');
  git('one', 'pack-refs', '--all');
  say('one', 'one');
  await titles('one');
  copy('one', 'copy');
  remove('one');
  expect([await titles('two'), await titles('copy')]).toEqual([[], ['one']]);
});

test("a thread that is read again stays out of the repository that now has its worktree's path", async () => {
  const { init, git, say, titles, run } = newMachine();
  for (const name of ['ferry', 'other']) init(name);
  git('ferry', 'worktree', 'add', '../tree');
  say('tree', 'of the ferry');
  await titles('ferry');
  git('ferry', 'worktree', 'remove', '../tree');
  git('other', 'worktree', 'add', '../tree');
  await run('ferry', (memory) => memory.doctor({ rebuild: true }));
  expect((await run('tree', (memory) => memory.brief({ project: true }))).brief).toBe('');
  expect([await titles('ferry'), await titles('other')]).toEqual([['of the ferry'], []]);
});

test('git is not started again while the repository only gains commits and branches', async () => {
  const { home, init, clone, commit, git, say, titles, at } = newMachine();
  init('ferry', FERRY);
  clone('ferry', 'second', FERRY);
  say('ferry', 'first');
  await titles('second');
  commit('second');
  git('second', 'checkout', '-b', 'other');
  git('second', 'config', 'branch.other.remote', 'origin');
  say('second', 'second');
  Object.assign(home.env, { GIT_TRACE: at('trace') });
  expect(await titles('second')).toEqual(['first', 'second']);
  expect(fs.existsSync(at('trace'))).toBe(false);
  init('third');
  await titles('third');
  expect(fs.readFileSync(at('trace'), 'utf8')).toContain('rev-list');
});

test('a clone is resumed in the moved folder, also when one was written before the move', async () => {
  const { at, init, say, move, run } = newMachine();
  init('ferry');
  fs.mkdirSync(at('ferry/web'));
  const thread = say('ferry/web', 'go on');
  const cloneFrom = (name) => run(name, (memory) => memory.clone(undefined, { thread, to: 'claude' }));
  await cloneFrom('ferry');
  move('ferry', 'boat');
  for (const name of ['boat', 'work']) {
    const { resume, path } = await cloneFrom(name);
    expect(resume).toMatch(`cd ${at('boat/web')} && claude --resume`);
    expect(path).toMatch(/-boat-web\//);
  }
});

test('a handoff after a move names the subfolder that a check ran in', async () => {
  const { at, init, say, titles, move, run } = newMachine();
  init('ferry');
  say('ferry/web', 'test it', 'main', exec('call_1', 'pytest -q', 1, 'FAILED test_fares.py::test_round\n1 failed'));
  await titles('ferry');
  move('ferry', 'boat');
  await run('boat', (memory) => memory.handoff(undefined, { output: at('bundle.json') }));
  expect(JSON.parse(fs.readFileSync(at('bundle.json'), 'utf8')).evidence).toMatchObject([{ folder: 'web' }]);
});

test('an exclusion follows a move and a clone, outlasts the database, and is lifted for all of them', async () => {
  const { at, init, clone, say, move, remove, run, titles } = newMachine();
  init('ferry', FERRY);
  init('clients/acme');
  say('clients/acme', 'client');
  await run('work', (memory) => memory.exclude([at('ferry'), at('clients')]));
  await titles('work');
  move('ferry', 'boat');
  move('clients/acme', 'acme');
  clone('boat', 'second', FERRY);
  for (const name of ['boat', 'second', 'acme']) say(name, name);
  const importAll = () => run('work', (memory) => memory.import());
  expect(await importAll()).toMatchObject({ threads: 0, keptOut: { excludedThreads: 4 } });
  await run('boat', (memory) => memory.exclude(['.'], { remove: true }));
  expect(await titles('second')).toEqual(['boat', 'second']);
  remove('store/memory.db');
  expect(await importAll()).toMatchObject({ threads: 2, keptOut: { excludedThreads: 2 } });
});

test('an exclusion holds for a subfolder in another worktree, and below a folder that was renamed', async () => {
  const { at, init, git, say, move, run } = newMachine();
  init('ferry');
  init('clients/acme');
  await run('work', (memory) => memory.exclude([at('ferry/private'), at('clients')]));
  git('ferry', 'worktree', 'add', '../tree');
  move('clients', 'customers');
  for (const name of ['tree', 'tree/private', 'customers/acme']) say(name, name);
  expect(await run('work', (memory) => memory.import())).toMatchObject({ threads: 1, keptOut: { excludedThreads: 2 } });
});

test("a backup finds its project on another machine, and does not enter another that has the project's old path", async () => {
  const { at, init, clone, say, remove, run, titles } = newMachine();
  init('ferry', FERRY);
  say('ferry', 'saved');
  await run('ferry', (memory) => memory.backup(at('backup.db')));
  clone('ferry', 'elsewhere', FERRY);
  for (const name of ['ferry', 'store', 'codex']) remove(name);
  init('ferry', undefined, 'unrelated');
  say('ferry', 'local');
  for (let round = 0; round < 2; round++) {
    await run('ferry', (memory) => memory.import([at('backup.db')]));
    expect([await titles('ferry'), await titles('elsewhere')]).toEqual([['local'], ['saved']]);
  }
});

test("a folder that was gone before it was seen is found by the remote and commit in Codex's transcript", async () => {
  const { home, at, init, titles } = newMachine();
  init('ferry', FERRY);
  const head = fs.readFileSync(at('ferry/.git/refs/heads/main'), 'utf8').trim();
  const threads = { ours: [FERRY, head], sibling: [`${FERRY}2`, head], stranger: [FERRY, 'a'.repeat(40)] };
  for (const [index, [name, [repository_url, commit_hash]]] of Object.entries(threads).entries())
    writeRollout(home, [typed(name)], THREAD.replace(/0$/, `${index}`), {
      cwd: at(name),
      git: { repository_url, commit_hash },
    });
  expect(await titles('ferry')).toEqual(['ours']);
  init('ours');
  expect([await titles('ours'), await titles('ferry')]).toEqual([[], ['ours']]);
});

test('a transcript that was only listed stays with its repository when its worktree is removed', async () => {
  const { init, git, say, titles } = newMachine();
  init('ferry');
  git('ferry', 'worktree', 'add', '../tree');
  say('tree', 'listed');
  await titles('work');
  git('ferry', 'worktree', 'remove', '../tree');
  expect(await titles('ferry')).toEqual(['listed']);
});
