import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { CLI, newHome } from '../support/home.js';
import { appears, eventually, json, sh, shell } from './support.js';

test('with a damaged store nothing is cut, and secrets are masked wherever they stand', () => {
  const home = newHome();
  home.write('store/memory.db', 'garbage'.repeat(999));
  home.write('work/token', `released with ghp_${'aB3d'.repeat(9)}\n`);
  const command = ['run', ...sh('cat token; seq 200000; cat token')];
  const numbers = Array.from({ length: 200_000 }, (_, index) => `${index + 1}\n`).join('');
  const masked = `released with [secret]\n${numbers}released with [secret]\n`;
  expect(home.cli(command).stdout === masked).toBe(true);
  expect(json(home, command).text === masked).toBe(true);
});

const NOWHERE = { MEMORYCTL_HOME: '/dev/null/memoryctl', TMPDIR: '/dev/null/none' };

test('where nothing can be written, both streams come in order and masked, with the status', () => {
  const home = newHome({ env: NOWHERE });
  const script = 'cat; echo DB_PASSWORD=Plorvex47 > /dev/stderr; echo last; kill -TERM $$';
  expect(home.cli(['run', ...sh(script)], { input: 'first\n' })).toMatchObject({
    status: 143,
    stdout: 'first\nDB_PASSWORD=[secret]\nlast\n',
  });
});

test('where nothing can be written, lines come while the command runs, and a signal reaches it', async () => {
  const home = newHome({ env: NOWHERE });
  const script = 'trap "echo stopping; exit 7" TERM; echo DB_PASSWORD=Plorvex47; while :; do sleep 0.1; done';
  const child = spawn(process.execPath, [CLI, 'run', ...sh(script)], { cwd: home.cwd, env: home.env, detached: true });
  let output = '';
  child.stdout.on('data', (chunk) => {
    output += chunk;
  });
  await eventually(() => expect(output).toBe('DB_PASSWORD=[secret]\n'));
  process.kill(-child.pid, 'SIGTERM');
  expect([(await once(child, 'close'))[0], output.endsWith('stopping\n')]).toEqual([7, true]);
});

test('with no temporary folder, a process that the command leaves behind is neither awaited nor killed', async () => {
  const home = newHome({ env: { TMPDIR: NOWHERE.TMPDIR } });
  const behind = 'until [ -e go ]; do sleep 0.1; done; seq 100000; seq 100000 && touch lived';
  const { text, ref } = json(home, ['run', ...sh(`(${behind}) & echo started`)]);
  expect([text.split('\n')[0], ref]).toEqual(['started', expect.stringMatching(/^c_/)]);
  home.write('work/go', '');
  await appears(home, 'lived');
});

test('with no temporary folder, a descriptor that the command closed is not held open', () => {
  const home = newHome({ env: { TMPDIR: NOWHERE.TMPDIR } });
  // The process that is left behind ends only after `cat` has seen the end of its input.
  const command = "sh -c '(until [ -e go ]; do sleep 0.1; done) 3>&- & echo three >&3'";
  expect(shell(home, `memoryctl run -- ${command} 3>&1 >/dev/null | cat; touch go`).stdout).toBe('three\n');
});
