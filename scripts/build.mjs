// Builds dist/: the command line, the library, its types, the embedding runtime and the bundled licences.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { build } from 'esbuild';

process.chdir(path.join(import.meta.dirname, '..'));
const require = createRequire(import.meta.url);
const common = { bundle: true, platform: 'node', target: 'node20', metafile: true, logLevel: 'warning' };

const results = await Promise.all([
  // One CommonJS file starts about 30 ms sooner than the same code as modules.
  build({
    ...common,
    entryPoints: ['src/cli/main.ts'],
    outfile: 'dist/cli.cjs',
    format: 'cjs',
    banner: { js: '#!/usr/bin/env node' },
    external: ['hono', '@hono/node-server'], // only `serve` loads the code that imports them
    plugins: [loadOnFirstUse(['acorn', 'diff', 'fzstd', 're2js', 'smol-toml'])],
    define: { 'import.meta.url': '__filename' }, // used only for createRequire, which takes either
  }),
  build({ ...common, entryPoints: ['src/index.ts'], outfile: 'dist/index.js', format: 'esm', packages: 'external' }),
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
fs.writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licences(results));

const tsc = require.resolve('typescript/bin/tsc');
const declarations = ['--declaration', '--emitDeclarationOnly', '--noCheck', '--stripInternal'];
fs.rmSync('dist/types', { recursive: true, force: true });
execFileSync(process.execPath, [tsc, ...declarations, '--outDir', 'dist/types'], { stdio: 'inherit' });

/** Keeps packages that few commands need out of the bundle, where each command would pay for compiling them. */
function loadOnFirstUse(names) {
  const setup = (bundler) => {
    bundler.onResolve({ filter: new RegExp(`^(?:${names.join('|')})$`) }, ({ path, namespace }) =>
      namespace === 'lazy' ? { path, external: true } : { path, namespace: 'lazy' },
    );
    bundler.onLoad({ filter: /./, namespace: 'lazy' }, ({ path: name }) => {
      const getters = Object.keys(require(name)).map((key) => `get ${key}() { return require('${name}').${key}; }`);
      return { contents: `module.exports = { ${getters.join(', ')} };` };
    });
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
