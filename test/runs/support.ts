import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { vi } from 'vitest';
import { CLI } from '../support/home.js';

export const sh = (script) => ['--', 'sh', '-c', script];
export const json = (home, args, options = {}) => JSON.parse(home.cli(['--json', ...args], options).stdout);
export const eventually = (check) => vi.waitFor(check, { timeout: 60_000 });
export const appears = (home, name) => eventually(() => fs.accessSync(`${home.cwd}/${name}`));
export const shell = (home, script) =>
  spawnSync('sh', ['-c', `memoryctl() { "${process.execPath}" "${CLI}" "$@"; }; ${script}`], {
    cwd: home.cwd,
    env: home.env,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
    timeout: 100_000,
  });
