// Other versions of Node and npm, for the tests. They come from the npm registry and are kept in .cache/packages.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from './npm.mjs';

export const NODES = { 20: '20.20.2', 22: '22.24.0', 24: '24.24.0', 26: '26.15.1' };
export const NPMS = { 10: '10.9.11', 11: '11.19.1', 12: '12.2.3' };
export const NEWEST_NODE = Math.max(...Object.keys(NODES));

const FOLDER = path.join(ROOT, '.cache', 'packages');

/** The folder of one package, unpacked. None of its scripts is run. */
export function fetchPackage(name, version) {
  const folder = path.join(FOLDER, `${name}-${version}`);
  if (fs.existsSync(folder)) return folder;
  console.error(`Fetching ${name} ${version}`);
  fs.mkdirSync(FOLDER, { recursive: true });
  const draft = fs.mkdtempSync(`${folder}.part-`);
  try {
    const run = (program, ...args) =>
      execFileSync(program, args, { cwd: draft, stdio: ['ignore', 'ignore', 'inherit'] });
    run('npm', 'pack', '--loglevel=error', `${name}@${version}`);
    run('tar', '-xzf', fs.readdirSync(draft)[0]);
    fs.renameSync(path.join(draft, 'package'), folder);
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
  return folder;
}

/** The path of the `node` program of a major version, for Linux. Its headers are in `../include`. */
export function fetchNode(major) {
  if (!NODES[major])
    throw new Error(`There is no Node "${major}" to test with. Choose from: ${Object.keys(NODES).join(', ')}.`);
  return path.join(fetchPackage(`node-linux-${process.arch}`, NODES[major]), 'bin', 'node');
}

/** The path of npm's program, of a major version. */
export function fetchNpm(major) {
  return path.join(fetchPackage('npm', NPMS[major]), 'bin', 'npm-cli.js');
}
