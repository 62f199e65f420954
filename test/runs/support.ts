import fs from 'node:fs';
import { vi } from 'vitest';

export const sh = (script) => ['--', 'sh', '-c', script];
export const json = (home, args, options = {}) => JSON.parse(home.cli(['--json', ...args], options).stdout);
export const eventually = (check) => vi.waitFor(check, { timeout: 60_000 });
export const appears = (home, name) => eventually(() => fs.accessSync(`${home.cwd}/${name}`));
