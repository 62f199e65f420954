// npm has no way to declare a dependency for some Nodes only. It runs this before any dependency's install script,
// and drops an optional dependency whose folder is gone. So SQLite is compiled only where it will be used.
import fs from 'node:fs';
import { COMPILED_DRIVER, DRIVER, inTemporaryClone } from './sqlite.mjs';

// A checkout keeps both drivers: the build bundles their JavaScript.
const isCheckout = fs.existsSync(new URL('build.mjs', import.meta.url));
if (!isCheckout && (DRIVER !== COMPILED_DRIVER || inTemporaryClone)) {
  fs.rmSync(new URL(`../node_modules/${COMPILED_DRIVER}`, import.meta.url), { recursive: true, force: true });
}
