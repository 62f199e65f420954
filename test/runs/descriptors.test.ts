import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { CLI, newHome } from '../support/home.js';

test('run passes on the lowest descriptors that its arguments name, and keeps the error stream', () => {
  const { cwd, env, write } = newHome();
  for (const name of ['three', 'four', 'six']) write(`work/${name}`, `${name}\n`);
  const line = '"$0" "$1" run -- cat /dev/fd/3 /dev/fd/4 /dev/fd/6 absent 3<three 4<four 6<six';
  const { stdout, status } = spawnSync('/bin/sh', ['-c', line, process.execPath, CLI], { cwd, env, encoding: 'utf8' });
  expect(stdout).toMatch(/^three\nfour\nsix\ncat: .*absent/);
  expect(status).toBe(1);
});

function inShell(line) {
  const { cwd, env } = newHome();
  const script = `node=$0 cli=$1; run() { "$node" "$cli" run -- "$@"; }; ${line}`;
  return spawnSync('/bin/sh', ['-c', script, process.execPath, CLI], { cwd, env, encoding: 'utf8' }).stdout;
}

test('run passes on inherited files and pipes that no argument names', () => {
  expect(inShell(`run sh -c 'echo x >&3; echo y >&7' 3>f 7>g >/dev/null; cat f g`)).toBe('x\ny\n');
  expect(inShell(`echo piped | run sh -c 'cat <&3' 3<&0 </dev/null`)).toMatch(/^piped\n\[exit 0/);
});

test('a command has the same descriptors under run as without it', () => {
  const list = `sh -c 'ls /dev/fd >listed' 5</dev/null 8<&0 >/dev/null; cat listed`;
  expect(inShell(`echo | run ${list}`)).toBe(inShell(`echo | ${list}`));
});

test('run refuses to start a command when too few low descriptors are free', () => {
  const output = inShell('run touch ran 3>f 4>f 5>f 6>f 7>f 8>f; echo "status $?"; ls');
  expect(output).toMatch(/needs two of the descriptors 3 to 9 to be closed[^]*status 126\nf\n$/);
});
