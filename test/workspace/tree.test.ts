import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { newHome } from '../support/home.js';

const CHECK = 'grep -q good fare.py && echo "9 passed" || { echo "FAILED test_fare.py::test_child"; exit 1; }';

/** A committed project. `prepare` runs before the check does. */
async function checked(prepare, { init = [], script = CHECK } = {}) {
  const home = newHome();
  const write = (name, text) => home.write(`work/${name}`, text);
  const commit = () => [home.git('add', '-A'), home.git('commit', '-m', 'more')];
  const files = {
    'check.sh': script,
    'fare.py': 'good',
    'lib/tide.py': 'a',
    '.gitignore': '.env*\n*.local.*\n*.log\n',
  };
  for (const [name, text] of Object.entries(files)) write(name, text);
  home.git('init', '-b', 'main', ...init);
  commit();
  const project = { home, write, commit, git: home.git };
  prepare?.(project);
  const { ref } = await home.memory.run(['sh', 'check.sh']);
  const freshness = async () => (await home.memory.show(ref)).freshness;
  expect((await freshness()).verdict).toBe('fresh');
  return { ...project, freshness, verdict: async () => (await freshness()).verdict };
}

test.each([
  ['.env', 'stale'],
  ['lib/.env.test', 'stale'],
  ['config.local.yaml', 'stale'],
  ['server.log', 'fresh'],
])('after a change to the ignored %s a result is %s', async (file, verdict) => {
  const project = await checked(({ write }) => write(file, 'MODE=a'));
  project.write(file, 'MODE=b');
  expect(await project.verdict()).toBe(verdict);
});

test('a new .env makes a result suspect', async () => {
  const { write, freshness } = await checked();
  write('.env', 'MODE=a');
  expect(await freshness()).toEqual({ verdict: 'suspect', reason: '.env is new' });
});

test('no hash in a bundle depends on the content of a secret file, ignored or not', async () => {
  const treeWith = async (pin) => {
    const prepare = ({ write }) => ['.env', 'prod.env', 'db.local.json'].map((file) => write(file, `PIN=${pin}`));
    const { home } = await checked(prepare, { script: 'echo "read .env, prod.env and db.local.json: 9 passed"' });
    await home.importRecords([{ type: 'message', thread: 't1', role: 'user', text: 'check it', at: '2020-01-01' }]);
    const { path: file } = await home.memory.handoff(undefined, { output: path.join(home.root, 'bundle.json') });
    return JSON.parse(fs.readFileSync(file, 'utf8')).evidence[0].tree;
  };
  const tree = await treeWith(1234);
  expect(tree.digest).toEqual(expect.any(String));
  expect(await treeWith(9876)).toEqual(tree);
});

test('a pass on stashed files no longer counts once they are back', async () => {
  const { home, git, verdict } = await checked(({ write }) => write('fare.py', 'bad'));
  git('stash');
  await home.memory.run(['sh', 'check.sh']);
  expect(await verdict()).toBe('superseded');
  git('stash', 'pop');
  expect(await verdict()).toBe('fresh');
});

test('an edit in a submodule counts, even if git is told to ignore it', async () => {
  const project = await checked(({ home, git, commit }) => {
    git('clone', home.cwd, `${home.root}/other`);
    git('-c', 'protocol.file.allow=always', 'submodule', 'add', `${home.root}/other`, 'sub');
    git('config', 'submodule.sub.ignore', 'dirty');
    commit();
  });
  project.write('sub/lib/tide.py', 'b');
  expect(await project.verdict()).toBe('suspect');
  project.write('sub/lib/tide.py', 'a');
  expect(await project.verdict()).toBe('fresh');
  project.git('submodule', 'deinit', '-f', 'sub');
  expect(await project.verdict()).toBe('suspect');
});

test('a sparse checkout that leaves out files makes a result suspect', async () => {
  const { git, verdict } = await checked();
  git('sparse-checkout', 'set', 'docs');
  expect(await verdict()).toBe('suspect');
});

test('committing changes nothing with core.fileMode off', async () => {
  const { commit, verdict } = await checked(({ git, write }) => {
    git('config', 'core.fileMode', 'false');
    for (const file of ['lib/tide.py', 'new.py']) fs.chmodSync(write(file, 'b'), 0o755);
  });
  commit();
  expect(await verdict()).toBe('fresh');
});

test('committing a link changes nothing in a SHA-256 repository', async () => {
  const link = ({ home }) => fs.symlinkSync('fare.py', `${home.cwd}/link`);
  const { commit, verdict } = await checked(link, { init: ['--object-format=sha256'] });
  commit();
  expect(await verdict()).toBe('fresh');
});

test('a worktree inside the project is none of its files', async () => {
  const { git, write, verdict } = await checked();
  git('worktree', 'add', '.claude/worktrees/b', '-b', 'b');
  write('.claude/worktrees/b/fare.py', 'bad');
  expect(await verdict()).toBe('fresh');
});

test('a repository that git refuses is still called one', async () => {
  const { home, freshness } = await checked();
  home.env.GIT_TEST_ASSUME_DIFFERENT_OWNER = '1';
  expect(await freshness()).toEqual({ verdict: 'unknown', reason: expect.stringContaining('git cannot read') });
});

test('no clean filter runs, and what one would drop still counts', async () => {
  const project = await checked(({ home, git, write, commit }) => {
    git('config', 'filter.strip.clean', 'touch ../filtered; grep -v note');
    write('.gitattributes', 'lib/* filter=strip\n');
    write('lib/tide.py', 'code\nnote a\n');
    commit();
    fs.rmSync(`${home.root}/filtered`);
  });
  project.write('lib/tide.py', 'code\nnote b\n');
  expect(await project.verdict()).toBe('suspect');
  expect(fs.existsSync(`${project.home.root}/filtered`)).toBe(false);
});
