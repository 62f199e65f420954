import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { CHECKOUT } from './install.mjs';

const FOLDER = path.join(CHECKOUT, '.cache/opencode2');
export const OPENCODE_2_VERSION = '2.2.5';
// The install script of @opencode/cli would run OpenCode in the real home, so its platform package is taken directly.
const PACKAGE = `@opencode/cli-linux-${process.arch === 'x64' ? 'x64-baseline' : process.arch}`;

/** Holds OpenCode 2 once it is installed. The program is named `opencode`, like version 1. */
export const OPENCODE_2_BIN = path.join(FOLDER, 'node_modules', PACKAGE, 'bin');

/** Installs OpenCode 2 unless an earlier install of the same version finished. */
export function installOpenCode2() {
  const manifest = JSON.stringify({ dependencies: { [PACKAGE]: OPENCODE_2_VERSION } });
  const stamp = path.join(FOLDER, 'installed.json');
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === manifest) return;

  console.error(`Installing OpenCode ${OPENCODE_2_VERSION} into ${FOLDER}`);
  fs.rmSync(FOLDER, { recursive: true, force: true });
  fs.mkdirSync(FOLDER, { recursive: true });
  fs.writeFileSync(path.join(FOLDER, 'package.json'), manifest);
  const flags = ['--ignore-scripts', '--no-bin-links', '--no-audit', '--no-fund', '--loglevel=error'];
  if (spawnSync('npm', ['install', '--prefix', FOLDER, ...flags], { stdio: 'inherit' }).status !== 0)
    throw new Error('npm could not install OpenCode 2. Fix the error above and retry.');
  fs.writeFileSync(stamp, manifest);
}
