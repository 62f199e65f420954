// The package's bin. Compiling a bundle takes longer than most commands do, so this runs it from V8's cached bytecode.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Script } from 'node:vm';
import { findCommandName } from './command-name.js';

const args = process.argv.slice(2);
const loaded = new Map<string, unknown>();

// The build uses this variable and --compile-only to fill the caches (scripts/caches.mjs).
const rehearsing = process.env.MEMORYCTL_REHEARSAL === '1';
if (args[0] === '--compile-only') for (const name of args.slice(1)) compile(path.join(__dirname, name));
else load(chooseBundle(args));

function chooseBundle([first, host = '', ...rest]: string[]): string {
  if (first === 'hook' && /^[a-z]/.test(host) && !rest.some((arg) => /^(?:-h|--help)$/.test(arg))) return 'hook.cjs';
  // Its stack traces have the functions' names.
  if (process.env.MEMORYCTL_DEBUG) return 'main.cjs';
  const command = findCommandName(args);
  return command === 'recall' || command === 'run' ? `${command}.cjs` : 'main.cjs';
}

/** Runs a bundle once and returns its exports, like `require`. Bundles that it requires are loaded the same way. */
function load(name: string): unknown {
  if (loaded.has(name)) return loaded.get(name);
  const filename = path.join(__dirname, name);
  const start = compile(filename).runInThisContext() as (...scope: unknown[]) => void;
  const bundled = { exports: {} };
  const requireHere = (id: string): unknown => (/^\.\/[\w-]+\.cjs$/.test(id) ? load(id) : module.require(id));
  start(bundled.exports, requireHere, bundled, filename, __dirname, (id: string) => import(id));
  loaded.set(name, bundled.exports);
  return bundled.exports;
}

/**
 * A bundle's first line is its digest, which names the cache together with V8's version: V8 itself only compares the
 * source's length. A cache is code, so it is kept beside the bundle and nowhere that others could write.
 */
function compile(filename: string): Script {
  // The build leaves only ASCII, and has wrapped it in a function, which spares a copy here.
  const source = readFileSync(filename, 'latin1');
  const digest = source.slice('// '.length, source.indexOf('\n'));
  const cache = path.join(__dirname, 'cache', `${digest}-${process.versions.v8}-${process.arch}`);
  if (rehearsing) {
    const script = new Script(source, {
      filename,
      cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
    });
    process.on('exit', () => writeFileSync(cache, script.createCachedData()));
    return script;
  }
  try {
    // V8 ignores a cache that was made under other flags.
    return new Script(source, { filename, cachedData: readFileSync(cache) });
  } catch {
    return compileAndSave(source, filename, cache) ?? new Script(source, { filename });
  }
}

/** Undefined if the install folder is read-only. The cache is renamed into place, so concurrent runs are safe. */
function compileAndSave(source: string, filename: string, cache: string): Script | undefined {
  const draft = `${cache}.${process.pid}`;
  let script: Script | undefined;
  try {
    mkdirSync(path.dirname(cache), { recursive: true, mode: 0o755 });
    writeFileSync(draft, '', { mode: 0o644 });
  } catch {
    return undefined;
  }
  try {
    // V8 compiles a function at its first call, unless told otherwise, and caches only what it has compiled.
    const { setFlagsFromString } = module.require('node:v8') as typeof import('node:v8');
    setFlagsFromString('--no-lazy');
    script = new Script(source, { filename });
    setFlagsFromString('--lazy');
    writeFileSync(draft, script.createCachedData(), { flush: true });
    renameSync(draft, cache);
  } catch {
    rmSync(draft, { force: true });
  }
  return script;
}
