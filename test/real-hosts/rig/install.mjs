import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));

const FOLDER = path.join(CHECKOUT, '.cache/hosts');
export const PINNED = { '@openai/codex': '0.177.3', '@anthropic-ai/claude-code': '2.1.358' };

/** Holds `codex` and `claude` once they are installed. */
export const HOSTS_BIN = path.join(FOLDER, 'node_modules/.bin');

/** Installs the pinned hosts unless an earlier install of the same versions finished. */
export function installHosts() {
  const manifest = JSON.stringify({ dependencies: PINNED, allowScripts: { '@anthropic-ai/claude-code': true } });
  const stamp = path.join(FOLDER, 'installed.json');
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === manifest) return;

  const names = Object.entries(PINNED).map(([name, version]) => `${name}@${version}`);
  console.error(`Installing ${names.join(' and ')} into ${FOLDER}`);
  fs.rmSync(FOLDER, { recursive: true, force: true });
  fs.mkdirSync(FOLDER, { recursive: true });
  fs.writeFileSync(path.join(FOLDER, 'package.json'), manifest);
  const npm = spawnSync('npm', ['install', '--prefix', FOLDER, '--no-audit', '--no-fund'], { stdio: 'inherit' });
  if (npm.status !== 0) throw new Error(`npm could not install ${names.join(' and ')}. Fix the error above and retry.`);
  fs.writeFileSync(stamp, manifest);
}
