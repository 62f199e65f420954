import path from 'node:path';
import { CHECKOUT, installOnce } from './install.mjs';

const FOLDER = path.join(CHECKOUT, '.cache/copilot');
export const COPILOT_VERSION = '1.0.102';
// @github/copilot is only a loader of this package.
const PACKAGE = `@github/copilot-linux-${process.arch}`;

/** Holds `copilot` once it is installed. */
export const COPILOT_BIN = path.join(FOLDER, 'node_modules', PACKAGE);

export function installCopilot() {
  installOnce(FOLDER, { dependencies: { [PACKAGE]: COPILOT_VERSION } });
}
