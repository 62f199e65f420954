import { expect, test } from 'vitest';
import { prompt, tool, writeSession } from '../support/claude.js';
import { newHome, ran } from '../support/home.js';

test.each([
  ['pytest -q tests/auth', 'cd . && CI=1 pytest -v tests/auth 2>&1 | tail -20', true],
  ['pytest tests/auth/test_a.py::test_b', 'pytest tests/auth', true],
  ['go test ./cart -run TestTotal', 'go test ./...', true],
  ['npm test', 'npm run lint && npm test', true],
  ['./deploy', 'git pull && ./deploy', true],
  ['./deploy', 'STAGE=live ./deploy', false],
  ['pytest', 'pytest tests/auth', false],
  ['pytest tests/auth', 'pytest -k login', false],
  ['pytest tests/auth', 'pytest tests/authz', false],
  ['cd api && npm test', 'cd web && npm test', false],
  ['rm a.txt', 'rm', false],
  ['go test ./...', 'go test', false],
  ['go test ./sub/...', 'go test .', false],
  ['pytest ../other/tests', 'pytest .', false],
  ['tsc -p packages/a/tsconfig.json', 'tsc -p .', false],
  ['node --test', 'npm run lint || node --test', false],
  ['cat a.json | node check.js', 'cat a.json | wc -l', false],
  ['sh < bad.sh', 'sh < ok.sh', false],
  ['pytest', "memoryctl run --quiet -- bash -euc 'pytest | tail'", true],
])('%s is run again by %s: %s', async (earlier, later, expected) => {
  const home = newHome();
  const passed = (command) => (/pytest/.test(command) ? '1 passed' : '');
  await home.importRecords([earlier, later].map((command) => ran(command, 0, passed(command), { cwd: '/shop' })));
  const [{ ref }] = await home.memory.log();
  expect((await home.memory.show(ref)).freshness.verdict === 'superseded').toBe(expected);
});

test('an imported command is unknown, then stale after an edit, then superseded; never fresh', async () => {
  const home = newHome();
  const lines = [
    prompt('u1', null, 'fix it'),
    tool('t1', 'u1', 'Bash', { command: 'pytest -q' }, 'Exit code 1\nauth/clock.py:4: TokenExpired', { error: true }),
    tool('t2', 't1', 'Edit', { file_path: `${home.cwd}/auth/clock.py`, old_string: 'a', new_string: 'b' }, 'ok'),
    tool('t3', 't2', 'Bash', { command: 'pytest' }, '3 passed'),
  ];
  const after = async (length) => {
    writeSession(home, lines.slice(0, length));
    return (await home.memory.recall('TokenExpired')).results[0];
  };
  expect((await after(2)).freshness.verdict).toBe('unknown');
  expect((await after(3)).freshness).toEqual({ verdict: 'stale', reason: 'auth/clock.py changed since' });
  expect(await after(4)).toMatchObject({
    command: { fixed: true },
    freshness: { verdict: 'superseded', reason: expect.stringContaining('exit 0') },
  });
});

test('a failure that a pipe hid keeps its exit code, and says so', async () => {
  const home = newHome();
  await home.importRecords([ran('go test ./... | tail', 0, '--- FAIL: TestCart')]);
  expect(await home.memory.log()).toMatchObject([
    { exitCode: 0, failed: true, status: 'exit 0, but the output shows a failure' },
  ]);
});
