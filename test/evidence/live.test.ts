import fs from 'node:fs';
import { expect, test } from 'vitest';
import { prompt, tool, writeSession } from '../support/claude.js';
import { newHome } from '../support/home.js';

async function failedRun({ repository = true, script = '' } = {}) {
  const home = newHome();
  const files = {
    'check.sh': `${script}\ngrep -q fixed src/auth.py || { echo "auth.py:1: TokenExpired"; exit 1; }`,
    'src/auth.py': 'a',
    'other.py': 'a',
    'uv.lock': 'a',
    '.gitignore': 'out\n',
  };
  for (const [name, text] of Object.entries(files)) home.write(`work/${name}`, text);
  if (repository)
    for (const args of [
      ['init', '-b', 'main'],
      ['add', '.'],
      ['commit', '-m', 'first'],
    ])
      home.git(...args);
  home.write('work/src/auth.py', 'dirty');
  home.write('work/new file.py', 'untracked');
  fs.symlinkSync('other.py', `${home.cwd}/link`);
  const { ref } = await home.memory.run(['sh', 'check.sh']);
  const freshness = async () =>
    (await home.memory.recall('TokenExpired')).results.find((each) => each.ref === ref).freshness;
  return { home, freshness };
}

test('the same content is fresh, whether dirty, staged, committed or put back', async () => {
  const { home, freshness } = await failedRun();
  const changes = [
    () => home.write('work/out', 'ignored'),
    () => home.git('add', '.'),
    () => home.git('commit', '-m', 'second'),
    () => home.git('checkout', '-b', 'twin'),
    () => ['b', 'a'].map((text) => home.write('work/other.py', text)),
  ];
  for (const change of changes) {
    change();
    expect((await freshness()).verdict).toBe('fresh');
  }
});

test.each([
  ['suspect', 'other files changed', (home) => home.write('work/other.py', 'b')],
  ['suspect', 'other files changed', (home) => home.write('work/added.py', '')],
  [
    'suspect',
    'it ran on main, and this is next',
    (home) => {
      home.git('checkout', '-b', 'next');
      home.write('work/other.py', 'b');
    },
  ],
  ['stale', 'src/auth.py changed since', (home) => home.write('work/src/auth.py', 'other')],
  ['stale', 'src/auth.py is gone', (home) => fs.rmSync(`${home.cwd}/src/auth.py`)],
  ['stale', 'uv.lock changed since', (home) => home.write('work/uv.lock', 'b')],
  ['unknown', 'could not all be hashed', (home) => fs.truncateSync(home.write('work/huge.bin', ''), 70 << 20)],
  [
    'superseded',
    'exit 0',
    (home) => {
      home.write('work/src/auth.py', 'fixed');
      return home.memory.run(['sh', 'check.sh']);
    },
  ],
])('%s: %s', async (verdict, reason, change) => {
  const { home, freshness } = await failedRun();
  await change(home);
  expect(await freshness()).toMatchObject({ verdict, reason: expect.stringContaining(reason) });
});

test.each([
  'echo b > other.py',
  'echo b > "new file.py"',
  'rm other.py',
  'git checkout -q src/auth.py',
  'sleep 0.1; printf dirty > src/auth.py',
])('a run during which a file changed is never fresh: %s', async (script) => {
  expect(await (await failedRun({ script })).freshness()).toEqual({
    verdict: 'suspect',
    reason: 'files changed while it ran',
  });
});

test('a change that git was told to overlook still counts', async () => {
  const { home, freshness } = await failedRun({ script: 'touch made-by-the-run' });
  home.git('update-index', '--assume-unchanged', 'other.py');
  expect((await freshness()).verdict).toBe('fresh');
  home.write('work/other.py', 'b');
  expect((await freshness()).verdict).toBe('suspect');
  home.git('config', 'core.fileMode', 'false');
  fs.chmodSync(`${home.cwd}/check.sh`, 0o755);
  expect((await freshness()).verdict).toBe('stale');
});

test('outside a repository, only the files that it names can tell', async () => {
  const { home, freshness } = await failedRun({ repository: false });
  expect(await freshness()).toMatchObject({
    verdict: 'unknown',
    reason: expect.stringContaining('not a git repository'),
  });
  home.write('work/check.sh', 'true');
  expect((await freshness()).verdict).toBe('stale');
});

test('judging a tree leaves .git alone', async () => {
  const { home, freshness } = await failedRun();
  const state = () =>
    fs
      .readdirSync(`${home.cwd}/.git`, { recursive: true })
      .map((name) => [name, fs.statSync(`${home.cwd}/.git/${name}`).mtimeMs]);
  const before = state();
  await freshness();
  expect(state()).toEqual(before);
});

test("a receipt compares the failures with the last run's, an imported one included", async () => {
  const home = newHome();
  const output = (...names) =>
    `${names.map((name) => `FAILED tests/a.py::${name} - assert 0\n`).join('')}=== ${names.length} failed in 0.1s ===\n`;
  writeSession(home, [
    prompt('u1', null, 'test it'),
    tool('t1', 'u1', 'Bash', { command: 'pytest -v' }, `Exit code 1\n${output('a', 'b')}`, { error: true }),
  ]);
  await home.memory.import();
  const receipt = async (text, exitCode = 1, command = 'pytest -q') =>
    (await home.memory.filter(text, { command, exitCode })).text.split('\n').at(-1).replace(/c_\w+/g, 'c');
  expect(await receipt(output('b', 'a'))).toBe('[exit 1; same 2 failures as c; c]');
  expect(await receipt('=== 1 passed ===\n', 0, 'pytest tests/other.py')).toBe('[exit 0; c]');
  expect(await receipt(output('a', 'c'))).toBe('[exit 1; 1 of the 2 failures of c again, 1 new; c]');
  expect(await receipt('=== 3 passed ===\n', 0)).toBe('[exit 0; the 2 failures of c are gone; c]');
  expect(await receipt('=== 3 passed ===\n', 0)).toBe('[exit 0; c]');
});

test("a run that the agent's transcript also shows is found once, and the brief has its freshness", async () => {
  const { home } = await failedRun();
  const [{ ref, text }] = (await home.memory.recall('TokenExpired')).results;
  const wrapped = tool(
    't1',
    'u1',
    'Bash',
    { command: 'memoryctl run --quiet -- sh check.sh' },
    `Exit code 1\n${text}`,
    { error: true },
  );
  writeSession(home, [prompt('u1', null, 'check it', { timestamp: '2020-01-01' }), wrapped]);
  expect((await home.memory.recall('TokenExpired')).results.map((each) => each.ref)).toEqual([ref]);
  expect((await home.memory.recall('', { files: ['auth.py'] })).results.map((each) => each.ref)).toEqual([ref]);
  expect((await home.memory.brief()).brief.match(/^Failing.*/gm)).toEqual([
    expect.stringMatching(new RegExp(`${ref}.*the files are the same`)),
  ]);
  expect(await home.memory.threads()).toHaveLength(1);
});
