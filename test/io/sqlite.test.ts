import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { DRIVER } from '../../scripts/sqlite.mjs';
import { newHome, ROOT } from '../support/home.js';

/** Runs a copy of the command line whose driver has this as its binary, or none. */
function statusWithBinary(binary) {
  const home = newHome();
  const copy = (name) => home.write(`install/${name}`, fs.readFileSync(path.join(ROOT, name)));
  const [cli] = ['dist/cli.cjs', 'dist/main.cjs', 'package.json', `node_modules/${DRIVER}/package.json`].map(copy);
  if (DRIVER === 'better-sqlite3') copy(`node_modules/${DRIVER}/lib/binding.js`);
  if (binary) home.write(`install/node_modules/${DRIVER}/build/Release/better_sqlite3.node`, binary);
  return spawnSync(process.execPath, [cli, 'status'], { cwd: home.cwd, env: home.env, encoding: 'utf8' });
}

test.each([
  ['missing', undefined, /compiled on install, and that did not happen|has no binary for this system/],
  ['damaged', 'not a library', /Its binary was refused: .*better_sqlite3\.node/],
])("when the driver's binary is %s, the error says so and does not blame the store", (_, binary, cause) => {
  const { status, stderr } = statusWithBinary(binary);
  expect([status, stderr]).toEqual([1, expect.stringMatching(cause)]);
  expect(stderr).toContain(`SQLite does not load on Node ${process.version}`);
  expect(stderr).not.toContain('MEMORYCTL_HOME');
});
