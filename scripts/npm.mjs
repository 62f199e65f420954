import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { COMPILED_DRIVER, DRIVER } from './sqlite.mjs';

export const ROOT = path.join(import.meta.dirname, '..');

export const isInstalled = (file) => fs.existsSync(path.join(ROOT, 'node_modules', file));

/** Runs npm in the checkout, and ends this process if it fails. */
export function npm(...args) {
  // As one line, because npm is a .cmd file on Windows. No argument needs quoting.
  const { status } = spawnSync(['npm', ...args].join(' '), { cwd: ROOT, stdio: 'inherit', shell: true });
  if (status !== 0) process.exit(status ?? 1);
}

/** Installs what the lock file lists, unless the checkout has every dependency at that version. */
export function installDependencies() {
  const readJson = (file) => JSON.parse(fs.readFileSync(path.join(ROOT, file), 'utf8'));
  const { packages } = readJson('package-lock.json');
  const { dependencies, devDependencies, optionalDependencies } = packages[''];
  const wanted = { ...dependencies, ...devDependencies, ...(DRIVER === COMPILED_DRIVER && optionalDependencies) };
  const isCurrent = (name) =>
    isInstalled(`${name}/package.json`) &&
    readJson(`node_modules/${name}/package.json`).version === packages[`node_modules/${name}`].version;
  if (Object.keys(wanted).every(isCurrent)) return;
  npm('ci', '--ignore-scripts', '--include=dev', '--include=optional', '--global=false');
}
