// The package's bin. Compiling a bundle takes longer than most commands do, so this runs it from V8's cached bytecode.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import vm from 'node:vm';

const [word, ...rest] = process.argv.slice(2);
const hook = path.join(__dirname, 'hook.cjs');
const isHook = word === 'hook' && /^[a-z]/.test(rest[0] ?? '') && !rest.some((arg) => /^(?:-h|--help)$/.test(arg));
const bundle = isHook && fs.existsSync(hook) ? hook : path.join(__dirname, 'main.cjs');

// `npm run build` passes this, to leave the caches ready.
if (word === '--compile-only') for (const name of rest) compile(path.join(__dirname, name));
else {
  const start = compile(bundle).runInThisContext() as (...scope: unknown[]) => void;
  const bundled = { exports: {} };
  start(bundled.exports, createRequire(bundle), bundled, bundle, __dirname, (name: string) => import(name));
}

/**
 * A bundle's first line is its digest, which names the cache together with V8's version: V8 itself only compares the
 * source's length. A cache is code, so it is kept beside the bundle and nowhere that others could write.
 */
function compile(filename: string): vm.Script {
  const code = fs.readFileSync(filename, 'utf8');
  const source = `(function (exports, require, module, __filename, __dirname, importBeside) {${code}\n})`;
  const digest = code.slice('// '.length, code.indexOf('\n'));
  const cache = path.join(__dirname, 'cache', `${digest}-${process.versions.v8}-${process.arch}`);
  try {
    // V8 passes over a cache that was made under other flags.
    return new vm.Script(source, { filename, cachedData: fs.readFileSync(cache) });
  } catch {
    return compileAndSave(source, filename, cache) ?? new vm.Script(source, { filename });
  }
}

/** Undefined where the install folder is read-only. A cache gets its name only when whole, so a race does no harm. */
function compileAndSave(source: string, filename: string, cache: string): vm.Script | undefined {
  const draft = `${cache}.${process.pid}`;
  let script: vm.Script | undefined;
  try {
    fs.mkdirSync(path.dirname(cache), { recursive: true, mode: 0o755 });
    fs.writeFileSync(draft, '', { mode: 0o644 });
  } catch {
    return undefined;
  }
  try {
    // V8 compiles a function at its first call, unless told otherwise, and caches only what it has compiled.
    const { setFlagsFromString } = createRequire(filename)('node:v8') as typeof import('node:v8');
    setFlagsFromString('--no-lazy');
    script = new vm.Script(source, { filename });
    setFlagsFromString('--lazy');
    fs.writeFileSync(draft, script.createCachedData(), { flush: true });
    fs.renameSync(draft, cache);
  } catch {
    fs.rmSync(draft, { force: true });
  }
  return script;
}
