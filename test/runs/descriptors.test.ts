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
