import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { CLI, jsonl, newHome, user } from '../support/home.js';

/** Runs the CLI on a pseudo-terminal. */
const onTerminal = (home, args, env = {}) =>
  spawnSync('script', ['-qec', `'${process.execPath}' '${CLI}' ${args}`, '/dev/null'], {
    cwd: home.cwd,
    env: { ...home.env, TERM: 'xterm', ...env },
    encoding: 'utf8',
  }).stdout;

test('colour and progress appear only on a terminal, and NO_COLOR holds', () => {
  const home = newHome().place('demo');
  const file = home.write('many.jsonl', jsonl(Array.from({ length: 30_000 }, (_, n) => user(`message ${n}`))));
  expect(home.cli(['status']).stdout).not.toContain('\x1b');
  expect(onTerminal(home, 'status')).toContain('\x1b[31mLOST');
  expect(onTerminal(home, 'status', { NO_COLOR: '1' })).not.toContain('\x1b[31m');
  expect(onTerminal(home, `import ${file}`)).toMatch(/Importing files[^]*Imported 1 thread, 30,000 messages/);
});

test('on a terminal, Ctrl-C reaches the command once', () => {
  const home = newHome();
  home.write(
    'work/count.js',
    "let n = 0; process.on('SIGINT', () => n++ || setTimeout(() => (console.log('got', n), process.exit(9)), 500)); require('fs').writeFileSync('ready', ''); setInterval(() => {}, 99)",
  );
  const command = `exec '${process.execPath}' '${CLI}' run -- '${process.execPath}' count.js`;
  const { stdout } = spawnSync(
    'sh',
    ['-c', `(until [ -e ready ]; do sleep 0.1; done; printf '\\003'; sleep 2) | script -qec "${command}" /dev/null`],
    { cwd: home.cwd, env: home.env, encoding: 'utf8', timeout: 100_000 },
  );
  expect(stdout).toMatch(/got 1\s+\[exit 9/);
});
