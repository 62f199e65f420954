// Compiles SQLite in a checkout, if this Node has no prebuilt driver and it is not compiled yet.
import { installDependencies, isInstalled, npm } from './npm.mjs';
import { COMPILED_DRIVER, DRIVER, inTemporaryClone } from './sqlite.mjs';

const compiled = isInstalled(`${COMPILED_DRIVER}/build/Release/better_sqlite3.node`);
if (DRIVER === COMPILED_DRIVER && !compiled && !inTemporaryClone) {
  installDependencies(); // npm 10 removes the driver if its own attempt fails
  console.log(
    `Compiling SQLite for Node ${process.version}, which takes a few minutes and needs Python, make and a C++ compiler. Node 22.14 and later need none of that.`,
  );
  npm('run', 'install', '--prefix', `node_modules/${COMPILED_DRIVER}`);
}
