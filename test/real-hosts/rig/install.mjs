import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));

const FOLDER = path.join(CHECKOUT, '.cache/hosts');
export const PINNED = { '@openai/codex': '0.177.3', '@anthropic-ai/claude-code': '2.1.358' };

/** Holds `codex` and `claude` once they are installed. */
export const HOSTS_BIN = path.join(FOLDER, 'node_modules/.bin');

export function installHosts() {
  installOnce(FOLDER, { dependencies: PINNED, allowScripts: { '@anthropic-ai/claude-code': true } });
}

/** Installs a package.json in a folder of its own, unless an earlier install of the same one finished. */
export function installOnce(folder, packageJson) {
  const manifest = JSON.stringify(packageJson);
  const stamp = path.join(folder, 'installed.json');
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === manifest) return;

  const names = Object.keys(packageJson.dependencies).join(', ');
  console.error(`Installing ${names} into ${folder}`);
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, 'package.json'), manifest);
  const inert = packageJson.allowScripts ? [] : ['--ignore-scripts', '--no-bin-links'];
  const flags = [...inert, '--no-audit', '--no-fund', '--loglevel=error'];
  if (spawnSync('npm', ['install', '--prefix', folder, ...flags], { stdio: 'inherit' }).status !== 0)
    throw new Error(`npm could not install ${names}. Fix the error above and retry.`);
  fs.writeFileSync(stamp, manifest);
}
