import fs from 'node:fs';
import path from 'node:path';
import { fetchNode } from '../../../scripts/other-nodes.mjs';
import { CHECKOUT, installOnce } from './install.mjs';

const FOLDER = path.join(CHECKOUT, '.cache/other-hosts');
export const VERSIONS = { pi: '1.10.0', 'pi-0.73': '0.73.1', opencode: '1.19.5', gemini: '0.72.0' };

/** Holds `pi`, `pi-0.73`, `opencode` and `gemini` once they are installed. */
export const OTHER_HOSTS_BIN = path.join(FOLDER, 'bin');

export function installOtherHosts() {
  // The install script of opencode-ai would run OpenCode in the real home, so its platform package is taken directly.
  const opencode = `opencode-linux-${process.arch === 'x64' ? 'x64-baseline' : process.arch}`;
  const dependencies = {
    '@earendil-works/pi-coding-agent': VERSIONS.pi,
    '@mariozechner/pi-coding-agent': VERSIONS['pi-0.73'],
    '@google/gemini-cli': VERSIONS.gemini,
    [opencode]: VERSIONS.opencode,
  };
  installOnce(FOLDER, { dependencies });
  fs.mkdirSync(OTHER_HOSTS_BIN, { recursive: true });
  launcher('pi-0.73', 'node', '@mariozechner/pi-coding-agent/dist/cli.js');
  launcher('gemini', 'node', '@google/gemini-cli/bundle/gemini.js');
  launcher('opencode', '', `${opencode}/bin/opencode`);
  // The current pi needs a newer Node than these tests do.
  const node = path.relative(OTHER_HOSTS_BIN, fetchNode(22));
  launcher('pi', `"$here/${node}"`, '@earendil-works/pi-coding-agent/dist/bundle/cli.js');
}

function launcher(name, runtime, file) {
  const script = `#!/bin/sh\nhere=$(dirname "$0")\nexec ${runtime} "$here/../node_modules/${file}" "$@"\n`;
  fs.rmSync(path.join(OTHER_HOSTS_BIN, name), { force: true });
  fs.writeFileSync(path.join(OTHER_HOSTS_BIN, name), script, { mode: 0o755 });
}
