import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { CHECKOUT } from './install.mjs';

const FOLDER = path.join(CHECKOUT, '.cache/copilot');
export const COPILOT_VERSION = '1.0.102';
// @github/copilot is only a loader of this package.
const PACKAGE = `@github/copilot-linux-${process.arch}`;

/** Holds `copilot` once it is installed. */
export const COPILOT_BIN = path.join(FOLDER, 'node_modules', PACKAGE);

/** Installs Copilot CLI unless an earlier install of the same version finished. */
export function installCopilot() {
  const manifest = JSON.stringify({ dependencies: { [PACKAGE]: COPILOT_VERSION } });
  const stamp = path.join(FOLDER, 'installed.json');
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === manifest) return;

  console.error(`Installing Copilot CLI ${COPILOT_VERSION} into ${FOLDER}`);
  fs.rmSync(FOLDER, { recursive: true, force: true });
  fs.mkdirSync(FOLDER, { recursive: true });
  fs.writeFileSync(path.join(FOLDER, 'package.json'), manifest);
  const flags = ['--ignore-scripts', '--no-bin-links', '--no-audit', '--no-fund', '--loglevel=error'];
  if (spawnSync('npm', ['install', '--prefix', FOLDER, ...flags], { stdio: 'inherit' }).status !== 0)
    throw new Error('npm could not install Copilot CLI. Fix the error above and retry.');
  fs.writeFileSync(stamp, manifest);
}
