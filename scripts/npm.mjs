import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

export const ROOT = path.join(import.meta.dirname, '..');

export const isInstalled = (file) => fs.existsSync(path.join(ROOT, 'node_modules', file));

/** Runs npm in the checkout, and ends this process if it fails. */
export function npm(...args) {
  const { status } = spawnSync('npm', args, { cwd: ROOT, stdio: 'inherit', shell: process.platform === 'win32' });
  if (status !== 0) process.exit(status ?? 1);
}
