// Builds dist/: the command line, the library, its types, the embedding runtime and the bundled licences.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { build } from 'esbuild';
import { makeCaches } from './caches.mjs';
import { isInstalled } from './npm.mjs';
import { COMPILED_DRIVER } from './sqlite.mjs';

process.chdir(path.join(import.meta.dirname, '..'));
const require = createRequire(import.meta.url);
const common = { bundle: true, platform: 'node', target: 'node20', metafile: true, logLevel: 'warning' };

const LAZY_PACKAGES = [
  '@decimalturn/toml-patch',
  'acorn',
  'cross-spawn',
  'diff',
  'fzstd',
  'jsonc-parser',
  'luxon',
  're2js',
  'smol-toml',
  'zod',
];
/**
 * What the launcher runs. Reading code takes time even if it is not run, so what an agent calls at every step has a
 * bundle of its own. `only` names the command and the use cases that such a copy of the command line keeps.
 */
const LAUNCHED = {
  'main.cjs': { entry: 'src/cli/main.ts' },
  'recall.cjs': { entry: 'src/cli/main.ts', only: ['./commands/recall.js', './recall.js', './brief.js'] },
  'run.cjs': { entry: 'src/cli/main.ts', only: ['./commands/run.js', './run.js'] },
  'hook.cjs': { entry: 'src/hooks/main.ts' },
  'hook-work.cjs': { entry: 'src/hooks/work-bundle.ts' },
};

const results = await Promise.all([
  build({
    ...common,
    entryPoints: ['src/cli/launcher.ts'],
    outfile: 'dist/cli.cjs',
    format: 'cjs',
    banner: { js: '#!/usr/bin/env node' },
  }),
  ...Object.entries(LAUNCHED).map(([name, bundle]) => buildLaunched(`dist/${name}`, bundle)),
  build({ ...common, entryPoints: ['src/index.ts'], outfile: 'dist/index.js', format: 'esm', packages: 'external' }),
  // These run inside their hosts.
  ...fs
    .readdirSync('src/hosts')
    .filter((host) => fs.existsSync(`src/hosts/${host}/plugin.ts`))
    .map((host) =>
      build({
        ...common,
        entryPoints: [`src/hosts/${host}/plugin.ts`],
        outfile: `dist/${host}-plugin.js`,
        format: 'esm',
      }),
    ),
  // Ink is ESM only, and bundled it loads several times sooner. Yoga ships no licence file to bundle it with.
  build({
    ...common,
    entryPoints: ['src/tui/index.ts'],
    outfile: 'dist/browse.js',
    format: 'esm',
    external: ['yoga-layout', './devtools.js'],
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
    define: { 'process.env.NODE_ENV': '"production"' },
  }),
  // Transformers.js depends on an image library whose install step downloads binaries. Text needs none of it.
  build({
    ...common,
    entryPoints: ['scripts/transformers/entry.js'],
    outfile: 'dist/transformers.cjs',
    format: 'cjs',
    external: ['onnxruntime-node'],
    alias: { sharp: './scripts/transformers/absent.js', 'onnxruntime-web': './scripts/transformers/absent.js' },
    banner: { js: 'const moduleUrl = require("node:url").pathToFileURL(__filename).href;' },
    define: { 'import.meta.url': 'moduleUrl' },
  }),
]);
fs.chmodSync('dist/cli.cjs', 0o755);
makeCaches(Object.keys(LAUNCHED));
fs.writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licences(results));

const tsc = require.resolve('typescript/bin/tsc');
const declarations = ['--declaration', '--emitDeclarationOnly', '--noCheck', '--stripInternal'];
fs.rmSync('dist/types', { recursive: true, force: true });
execFileSync(process.execPath, [tsc, ...declarations, '--outDir', 'dist/types'], { stdio: 'inherit' });

/** One CommonJS module as a function for the launcher, headed by its digest. A module that only `import()` reaches is not run until then. */
async function buildLaunched(outfile, { entry, only }) {
  const result = await build({
    ...common,
    entryPoints: [entry],
    outfile,
    write: false,
    format: 'cjs',
    // Less to read at every start. For the sake of stack traces, lines stay short, and the main bundle keeps its names.
    minifyIdentifiers: !outfile.endsWith('main.cjs'),
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 160,
    banner: { js: '(function (exports, require, module, __filename, __dirname, importBeside) {' },
    footer: { js: '})' },
    supported: { 'dynamic-import': false },
    external: ['hono', '@hono/node-server', '@modelcontextprotocol/sdk', 'ws'], // few commands load these
    plugins: [
      loadOnFirstUse(),
      hookWorkApart(),
      runtimesWithoutReaders(),
      bundleDrivers(),
      scriptBeside(),
      ...(only ? [keepOnly(only)] : []),
    ],
    define: { 'import.meta.url': '__filename' }, // used only for createRequire, which takes either
  });
  // esbuild leaves these in patterns and comments, and one of them doubles the size of the source in memory.
  const text = result.outputFiles[0].text.replace(
    /[\u0080-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  fs.mkdirSync('dist', { recursive: true });
  fs.writeFileSync(outfile, `// ${createHash('sha256').update(text).digest('hex').slice(0, 16)}\n${text}`);
  return result;
}

function keepOnly(kept) {
  const setup = (bundler) => {
    bundler.onResolve({ filter: /^\./ }, ({ path: name, importer, kind }) => {
      const listed = kind === 'dynamic-import' && /\b(?:cli.program|app.memory)\.ts$/.test(importer);
      return listed && !kept.includes(name) ? { path: name, namespace: 'left-out' } : undefined;
    });
    bundler.onLoad({ filter: /./, namespace: 'left-out' }, ({ path: name }) => ({
      contents: `throw new Error('${name} is not in this bundle; see LAUNCHED in scripts/build.mjs');`,
    }));
  };
  return { name: 'keep-only', setup };
}

/** Most hooks have nothing to do, and should not even read the code for the rest. */
function hookWorkApart() {
  const setup = (bundler) =>
    bundler.onResolve({ filter: /\/(?:work|background)\.js$/ }, ({ importer, kind }) =>
      kind === 'dynamic-import' && path.basename(path.dirname(importer)) === 'hooks'
        ? { path: './hook-work.cjs', external: true }
        : undefined,
    );
  return { name: 'hook-work-apart', setup };
}

/** Gives hosts/runtimes.ts a copy of the list of hosts in which each is only its runtime.ts, so that it loads no reader. */
function runtimesWithoutReaders() {
  const importRuntime = (_, host, folder) =>
    fs.existsSync(`src/hosts/${folder}/runtime.ts`)
      ? `import * as ${host} from './${folder}/runtime.js'`
      : `const ${host} = {}`;
  const setup = (bundler) => {
    bundler.onResolve({ filter: /^\.\/index\.js$/ }, ({ importer }) =>
      /\bhosts.runtimes\.ts$/.test(importer) ? { path: 'src/hosts/index.ts', namespace: 'runtimes' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'runtimes' }, ({ path: file }) => ({
      contents: fs
        .readFileSync(file, 'utf8')
        .replace(/import \{ (\w+) \} from '\.\/([\w-]+)\/index\.js'/g, importRuntime),
      loader: 'ts',
      resolveDir: path.resolve('src/hosts'),
    }));
  };
  return { name: 'runtimes-without-readers', setup };
}

/** Builds in the JavaScript of the SQLite drivers. The optional one stays outside if npm has left it out. */
function bundleDrivers() {
  const setup = (bundler) => {
    bundler.onLoad({ filter: /\bio.driver-package\.ts$/ }, () => ({
      contents: `export const requireDriverPackage = (name) =>
        name === '${COMPILED_DRIVER}' ? require('${COMPILED_DRIVER}') : require('better-sqlite3');`,
    }));
    if (isInstalled(COMPILED_DRIVER)) return;
    bundler.onResolve({ filter: new RegExp(`^${COMPILED_DRIVER}$`) }, () => ({ external: true }));
  };
  return { name: 'bundle-drivers', setup };
}

function scriptBeside() {
  const contents = "export const findOwnScript = () => require('node:path').join(__dirname, 'cli.cjs');";
  const setup = (bundler) => bundler.onLoad({ filter: /\bio.program-path\.ts$/ }, () => ({ contents }));
  return { name: 'script-beside', setup };
}

/** Node's modules, and packages that not every command needs, are loaded when one of their exports is first read. */
function loadOnFirstUse() {
  const setup = (bundler) => {
    for (const filter of [new RegExp(`^(?:${LAZY_PACKAGES.join('|')})$`), /^node:/]) {
      bundler.onResolve({ filter }, ({ path, namespace }) =>
        namespace === 'lazy' ? { path, external: true } : { path, namespace: 'lazy' },
      );
    }
    // The proxy is a prototype because esbuild copies a module's own properties, and keeps its prototype.
    bundler.onLoad({ filter: /./, namespace: 'lazy' }, ({ path: name }) => ({
      contents: `let real;
        const get = (_, key, module) => {
          const value = key === '__esModule' ? undefined : (real ??= require('${name}'))[key];
          return Object.defineProperty(module, key, { value })[key];
        };
        module.exports = Object.create(new Proxy({}, { get }));`,
    }));
  };
  return { name: 'load-on-first-use', setup };
}

function licences(builds) {
  const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const texts = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(fs.readFileSync(`${folder}/package.json`, 'utf8'));
    const file = fs.readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    if (!file) throw new Error(`${name} is bundled but has no licence file`);
    return `${name} ${version} (${license})\n\n${fs.readFileSync(`${folder}/${file}`, 'utf8').trim()}\n`;
  });
  return texts.join(`\n${'-'.repeat(78)}\n\n`);
}
