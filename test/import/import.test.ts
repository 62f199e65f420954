import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { meta, rolloutName, THREAD, typed, writeRollout } from '../support/codex.js';
import { expectedOf, jsonl, newHome, user, userTexts } from '../support/home.js';

const OTHER = THREAD.replace(/c0$/, 'e1');

test('a read imports this workspace only; --thread, --all and the calling agent reach further', async () => {
  const home = newHome();
  writeRollout(home, [typed('here')]);
  writeRollout(home, [typed('elsewhere')], OTHER, { cwd: '/home/dev/other' });
  expect((await home.memory.recall('here elsewhere')).results.map((each) => each.text)).toEqual(['here']);
  expect(await home.memory.import()).toMatchObject({ threads: 1 });
  expect((await home.memory.recall('elsewhere', { all: true })).results).toHaveLength(1);

  const agent = newHome({ env: { CODEX_HOME: home.env.CODEX_HOME, CODEX_THREAD_ID: OTHER } });
  expect(userTexts(await agent.memory.log())).toEqual(['elsewhere']);
  expect(userTexts(await agent.memory.log({ thread: '00c0' }))).toEqual(['here']);
});

test("a repository's subfolders and worktrees are one workspace", async () => {
  const home = newHome();
  const { git } = home;
  git('init');
  git('commit', '--allow-empty', '-m', 'start');
  git('worktree', 'add', '../tree');
  writeRollout(home, [typed('in a worktree')], THREAD, { cwd: path.join(home.root, 'tree') });
  writeRollout(home, [typed('in a deleted subfolder')], OTHER, { cwd: path.join(home.cwd, 'gone') });
  expect(await home.memory.threads()).toHaveLength(2);
});

test("a folder's threads stay its own when it becomes a repository, and when it stops being one", async () => {
  const [home, elsewhere] = [newHome(), newHome()];
  const file = writeRollout(home, [typed('before git')]);
  await home.importRecords([user('plain')]);
  expect(await home.memory.threads()).toHaveLength(2);
  // This one is only glanced at, by a read in another project.
  writeRollout(home, [typed('in a subfolder')], OTHER, { cwd: path.join(home.cwd, 'web') });
  home.cli(['threads'], { cwd: elsewhere.cwd });
  home.git('init');
  fs.appendFileSync(file, jsonl([typed('after git')]));
  expect(JSON.parse(home.cli(['--json', 'threads']).stdout)).toHaveLength(3);
  expect((await home.memory.recall('git')).results).toHaveLength(2); // as a server that was running meanwhile
  fs.rmSync(path.join(home.cwd, '.git'), { recursive: true });
  expect(await home.memory.threads()).toHaveLength(3);
});

test("a running program does not follow a new link to another project's repository", async () => {
  const [home, other] = [newHome(), newHome()];
  other.git('init');
  writeRollout(home, [typed('theirs')], OTHER, { cwd: other.cwd });
  expect(await home.memory.threads()).toEqual([]);
  home.write('work/.git', `gitdir: ${other.cwd}/.git`);
  expect(await home.memory.threads()).toEqual([]);
});

test('a transcript named by path joins this workspace, and is followed as it grows', async () => {
  const home = newHome();
  const file = writeRollout(home, [typed('one')], THREAD, { cwd: '/home/dev/other' });
  await home.memory.import();
  expect(await home.memory.threads()).toEqual([]);
  await home.memory.import([file]);
  fs.appendFileSync(file, jsonl([typed('two')]));
  expect(userTexts(await home.memory.log())).toEqual(['one', 'two']);
});

test('a transcript that is cut short or rewritten loses nothing and doubles nothing', async () => {
  const home = newHome();
  const save = async (...texts) => {
    home.write(rolloutName(), jsonl([meta(home.cwd), ...texts.map(typed)]));
    return userTexts(await home.memory.log());
  };
  await save('one', 'three', 'four');
  expect(await save('one')).toEqual(['one', 'three', 'four']);
  expect(await save('one', 'two', 'three', 'four', 'five')).toEqual(['one', 'two', 'three', 'four', 'five']);
});

test('racing imports into a new store add each record once', async () => {
  const [home, alone] = [newHome().place('codex').place('claude'), newHome().place('codex').place('claude')];
  const runs = await Promise.all(Array.from({ length: 8 }, () => home.start(['--json', 'import'])));
  expect(runs.map(({ status, stderr }) => [status, stderr])).toEqual(Array(8).fill([0, '']));
  const total = runs.reduce((sum, { stdout }) => sum + JSON.parse(stdout).messages, 0);
  expect(total).toBe((await alone.memory.import()).messages);
  for (const { id: thread } of [...expectedOf('codex'), ...expectedOf('claude')]) {
    const refs = async ({ memory }) => (await memory.log({ thread })).map((each) => each.ref);
    expect(await refs(home)).toEqual(await refs(alone));
  }
});

test('no command changes a transcript', async () => {
  const home = newHome().place('demo').place('claude');
  const files = ['codex', 'claude'].flatMap((host) =>
    fs.readdirSync(`${home.root}/${host}`, { recursive: true }).map((name) => `${home.root}/${host}/${name}`),
  );
  const fingerprint = () =>
    files
      .filter((file) => fs.statSync(file).isFile())
      .map((file) => [fs.statSync(file).mtimeMs, fs.readFileSync(file, 'utf8')]);
  const before = fingerprint();
  for (const [{ id: thread }] of [expectedOf('demo'), expectedOf('claude')]) {
    await home.memory.brief({ thread });
    expect((await home.memory.repair({ thread })).clone.id).not.toBe(thread);
  }
  expect(fingerprint()).toEqual(before);
});
