import { expect, test } from 'vitest';
import { WindowsUser } from './user.mjs';

const ECHO = 'console.log(JSON.stringify([process.env.CI, ...process.argv.slice(2)]))';

test('run starts a .cmd shim, cuts its output, keeps the original and exits as it did', () => {
  const user = new WindowsUser();
  user.installShim(
    'npm',
    `for (let n = 1; n <= 3000; n++) console.log(n === 1500 ? 'Error: berth taken' : 'step ' + n); process.exitCode = 3`,
  );
  const { status, stdout } = user.cli(['run', '--', 'npm', 'test']);
  expect([status, stdout]).toEqual([3, expect.stringMatching(/Error: berth taken[^]*\[exit 3; .*recover c_\w+\]\n$/)]);
  expect(user.cli(['recover', /recover (c_\w+)/.exec(stdout)[1], '--lines', '1000']).stdout).toBe('step 1000\n');
});

// Not `%`: Wine's cmd.exe does not know the escape that Windows' needs for it.
test("a shim's arguments stay text", () => {
  const user = new WindowsUser();
  user.installShim('show', ECHO);
  const words = [
    'a b',
    'x&echo injected',
    'a|b',
    '>file',
    'say "hi" & more',
    'C:\\dir\\',
    '^caret',
    '!CI!',
    'größe',
    '',
  ];
  const { text } = user.json(['run', '--', 'CI=1', 'show', ...words]);
  expect(JSON.parse(text.split('\n')[0])).toEqual(['1', ...words]);
});

test('a line break, which cmd.exe would take for the end of the command, is refused', () => {
  const user = new WindowsUser();
  user.installShim('show', ECHO);
  expect(user.cli(['run', '--', 'show', 'a\necho injected'])).toMatchObject({
    status: 126,
    stdout: expect.stringMatching(/^show: cannot be run \(.*line breaks.*\)\n\[exit 126/),
  });
});

test('a run that is killed keeps its output', () => {
  const user = new WindowsUser();
  const script = `console.log('hangs in test_upsert'); setTimeout(() => process.kill(process.ppid), 2000)`;
  expect(user.cli(['run', '--', 'node', '-e', script]).stdout).toBe('');
  expect(user.cli(['recover', user.json(['ledger']).rows[0].ref]).stdout).toBe('hangs in test_upsert\n');
});
