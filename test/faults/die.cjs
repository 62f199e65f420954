// Preloaded into the command line. It counts the steps that change a file or the store, and at step DIE_AT sends itself
// SIGKILL, so a seed gives the same moment however busy the machine is. Without DIE_AT, it reports the count.
// With FILES_ONLY, the store's steps do not count.
/* eslint-disable @typescript-eslint/no-require-imports -- a preload is CommonJS */
const fs = require('node:fs');
const Database = require(require('../../scripts/sqlite.mjs').DRIVER);

const statements = Object.getPrototypeOf(new Database().prepare('SELECT 1'));
const { writeFileSync } = fs;
const dieAt = Number(process.env.DIE_AT);
const isAtHome = (file) => String(file).startsWith(process.env.HOME);
let steps = 0;

function step(lastWork = () => {}) {
  if (++steps !== dieAt) return;
  lastWork();
  process.kill(process.pid, 'SIGKILL');
}

for (const [owner, name] of [[fs, 'renameSync'], ...(process.env.FILES_ONLY ? [] : [[statements, 'run']])]) {
  const original = owner[name];
  owner[name] = function (...given) {
    const result = original.apply(this, given);
    if (owner !== fs || isAtHome(given[0])) step();
    return result;
  };
}
fs.writeFileSync = (file, data, options) => {
  if (!isAtHome(file)) return writeFileSync(file, data, options);
  step(() => writeFileSync(file, data.slice(0, data.length >> 1), options));
  writeFileSync(file, data, options);
  step();
};
if (!dieAt) process.on('exit', () => fs.writeSync(2, `\nsteps ${steps}\n`));
