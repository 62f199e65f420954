import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { confine } from '../../src/runs/sandbox/confine.js';
import { newHome } from '../support/home.js';
import { pretendPlatform } from '../support/platform.js';

function confineIn({ cwd, env }, argv) {
  const confined = confine(argv, cwd, { root: cwd, store: env.MEMORYCTL_HOME, env, network: false });
  onTestFinished(confined.release);
  return confined;
}

const start = ([program, ...args], env) => spawnSync(program, args, { env, encoding: 'utf8' });

test('a Node that is installed under /tmp has its libraries and programs, and the rest of /tmp stays hidden', () => {
  const prefix = fs.mkdtempSync('/tmp/memoryctl-node-');
  const { execPath } = process;
  onTestFinished(() => {
    process.execPath = execPath;
    fs.rmSync(prefix, { recursive: true });
  });
  const home = newHome();
  home.write(`${prefix}/lib/libnode.so`, 'loaded\n');
  home.write(`${prefix}/notes.txt`, 'private');
  process.execPath = home.write(`${prefix}/bin/node`, `#!/bin/sh\ncat "\${0%/*}/../lib/libnode.so"; ls ${prefix}`);
  fs.chmodSync(process.execPath, 0o755);
  const { argv, env } = confineIn(home, [process.execPath]);
  expect(start(argv, env).stdout).toBe('loaded\nbin\nlib\n');
});

// Nothing here can enforce a macOS profile. These two check its text, and run the command that it would wrap.
test('on macOS, mktemp and zsh are pointed at the one temporary folder that can be written', () => {
  const home = newHome();
  pretendPlatform('darwin');
  const script =
    'whence mktemp; mktemp; mktemp -d; mktemp -dt build; mktemp -q -t log; echo =(:); mktemp "$PWD/own.XXXXXX"';
  const { argv, env } = confineIn(home, ['zsh', '-fc', `cd ${home.cwd}; ${script}`]);
  const [, temp] = /\(allow file-write\* \(subpath "[^"]+"\) \(subpath "([^"]+)"\)\)/.exec(argv[2]);
  const [mktemp, ...made] = start(argv.slice(argv.indexOf('--') + 1), env)
    .stdout.trim()
    .split('\n');
  expect(mktemp).toBe(path.join(temp, '../bin/mktemp'));
  expect(made.map((file) => path.dirname(file))).toEqual([temp, temp, temp, temp, temp, home.cwd]);
  expect(made.slice(0, 4).map((file) => [path.parse(file).name, fs.statSync(file).isDirectory()])).toEqual([
    ['tmp', false],
    ['tmp', true],
    ['build', true],
    ['log', false],
  ]);
});

test('on macOS, the folders above a guarded path can be neither moved away nor replaced', () => {
  const home = newHome();
  home.env.MEMORYCTL_HOME = `${home.cwd}/var/lib/store`;
  pretendPlatform('darwin');
  const rules = confineIn(home, ['true']).argv[2].split('\n');
  const rule = rules.find((each) => each.startsWith('(deny file-write-unlink file-write-create '));
  for (const folder of ['', '/var', '/var/lib']) expect(rule).toContain(`(literal "${home.cwd}${folder}")`);
  expect(rules.indexOf(rule)).toBeGreaterThan(rules.findIndex((each) => each.startsWith('(allow file-write*')));
});
