// Which SQLite driver this Node uses, for the scripts, tests and benchmarks. src/io/sqlite.ts tells why there are two.
export const COMPILED_DRIVER = 'better-sqlite3-12';
export const DRIVER = Number(process.versions.napi) >= 10 ? 'better-sqlite3' : COMPILED_DRIVER;

/** To install from git, npm first installs a temporary clone, only to build dist/ in it. */
export const inTemporaryClone = Boolean(process.env._PACOTE_NO_PREPARE_);
