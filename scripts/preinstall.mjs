// npm cannot make a dependency depend on Node's version. It runs this before any dependency's install script, so this
// turns off that of better-sqlite3 12 wherever its binary would not be used.
import fs from 'node:fs';
import { COMPILED_DRIVER, DRIVER, inTemporaryClone } from './sqlite.mjs';

// The driver is inside this package after a global install, and beside it in a project. A checkout has compile-sqlite.mjs.
const isCheckout = fs.existsSync(new URL('build.mjs', import.meta.url));
const folder = [`../node_modules/${COMPILED_DRIVER}/`, `../../${COMPILED_DRIVER}/`]
  .map((each) => new URL(each, import.meta.url))
  .find((each) => fs.existsSync(each));

if (folder && !isCheckout) {
  // Its script is `prebuild-install || node-gyp rebuild`. With this setting, the first only prints its version.
  // The folder must stay: npm 10 and 11 keep the dependencies that they installed for the temporary clone.
  const settings = new URL('.prebuild-installrc', folder);
  if (DRIVER === COMPILED_DRIVER && !inTemporaryClone) fs.rmSync(settings, { force: true });
  else fs.writeFileSync(settings, '{ "version": true }\n');
}
