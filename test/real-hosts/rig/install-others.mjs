import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { CHECKOUT } from './install.mjs';

const FOLDER = path.join(CHECKOUT, '.cache/other-hosts');
export const VERSIONS = { pi: '1.10.0', 'pi-0.73': '0.73.1', opencode: '1.19.5', gemini: '0.72.0' };
const NODE_FOR_PI = 'nodejs>=22.19,<23';

/** Holds `pi`, `pi-0.73`, `opencode` and `gemini` once they are installed. */
export const OTHER_HOSTS_BIN = path.join(FOLDER, 'bin');

/** Why the current pi is not installed, if it is not. */
export const whyNoCurrentPi = () =>
  fs.existsSync(path.join(OTHER_HOSTS_BIN, 'pi'))
    ? undefined
    : `pi ${VERSIONS.pi} needs Node 22.19: run the tests with that, or put micromamba on the PATH to have it fetched.`;

/** Installs pi, OpenCode and Gemini CLI unless an earlier install of the same versions finished. */
export function installOtherHosts() {
  // The install script of opencode-ai would run OpenCode in the real home, so its platform package is taken directly.
  const opencode = `opencode-linux-${process.arch === 'x64' ? 'x64-baseline' : process.arch}`;
  const dependencies = {
    '@earendil-works/pi-coding-agent': VERSIONS.pi,
    '@mariozechner/pi-coding-agent': VERSIONS['pi-0.73'],
    '@google/gemini-cli': VERSIONS.gemini,
    [opencode]: VERSIONS.opencode,
  };
  const manifest = JSON.stringify({ dependencies });
  const stamp = path.join(FOLDER, 'installed.json');
  if (!fs.existsSync(stamp) || fs.readFileSync(stamp, 'utf8') !== manifest) {
    console.error(`Installing pi, OpenCode and Gemini CLI into ${FOLDER}`);
    fs.rmSync(FOLDER, { recursive: true, force: true });
    fs.mkdirSync(OTHER_HOSTS_BIN, { recursive: true });
    fs.writeFileSync(path.join(FOLDER, 'package.json'), manifest);
    const flags = ['--ignore-scripts', '--no-bin-links', '--no-audit', '--no-fund', '--loglevel=error'];
    if (spawnSync('npm', ['install', '--prefix', FOLDER, ...flags], { stdio: 'inherit' }).status !== 0)
      throw new Error('npm could not install pi, OpenCode and Gemini CLI. Fix the error above and retry.');
    launcher('pi-0.73', 'node', '@mariozechner/pi-coding-agent/dist/cli.js');
    launcher('gemini', 'node', '@google/gemini-cli/bundle/gemini.js');
    launcher('opencode', '', `${opencode}/bin/opencode`);
    fs.writeFileSync(stamp, manifest);
  }
  const node = nodeForPi();
  if (node) launcher('pi', node, '@earendil-works/pi-coding-agent/dist/bundle/cli.js');
  else fs.rmSync(path.join(OTHER_HOSTS_BIN, 'pi'), { force: true });
  if (!node && process.env.CI) throw new Error(whyNoCurrentPi());
  if (!node) console.error(`${whyNoCurrentPi()} Until then only pi ${VERSIONS['pi-0.73']} is tested.`);
}

/** The Node of the tests if it is new enough, else conda-forge's. */
function nodeForPi() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major > 22 || (major === 22 && minor >= 19)) return 'node';
  const prefix = path.join(FOLDER, 'node');
  const isThere = () => fs.existsSync(path.join(prefix, 'bin/node'));
  const create = ['create', '-qy', '--root-prefix', path.join(FOLDER, 'mamba'), '-p', prefix, '-c', 'conda-forge'];
  if (!isThere()) spawnSync('micromamba', [...create, NODE_FOR_PI], { stdio: 'inherit' });
  return isThere() ? '"$here/../node/bin/node"' : undefined;
}

function launcher(name, runtime, file) {
  const script = `#!/bin/sh\nhere=$(dirname "$0")\nexec ${runtime} "$here/../node_modules/${file}" "$@"\n`;
  fs.rmSync(path.join(OTHER_HOSTS_BIN, name), { force: true });
  fs.writeFileSync(path.join(OTHER_HOSTS_BIN, name), script, { mode: 0o755 });
}
