import path from 'node:path';
import { CHECKOUT, installOnce } from './install.mjs';

const FOLDER = path.join(CHECKOUT, '.cache/opencode2');
export const OPENCODE_2_VERSION = '2.2.5';
// The install script of @opencode/cli would run OpenCode in the real home, so its platform package is taken directly.
const PACKAGE = `@opencode/cli-linux-${process.arch === 'x64' ? 'x64-baseline' : process.arch}`;

/** Holds OpenCode 2 once it is installed. The program is named `opencode`, like version 1. */
export const OPENCODE_2_BIN = path.join(FOLDER, 'node_modules', PACKAGE, 'bin');

export function installOpenCode2() {
  installOnce(FOLDER, { dependencies: { [PACKAGE]: OPENCODE_2_VERSION } });
}
