import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { DRIVER } from '../../scripts/sqlite.mjs';
import { newHome, ROOT } from '../support/home.js';

/** The launcher beside a bundle of the test's own. */
function install() {
  const home = newHome();
  const cli = home.write('dist/cli.cjs', fs.readFileSync(path.join(ROOT, 'dist/cli.cjs')));
  const bundle = (name, digest, word) =>
    home.write(`dist/${name}`, `// ${digest}\n(function () { console.log('${word}'); })`);
  const run = async (args = [], flags = []) => {
    const child = spawn(process.execPath, [...flags, cli, ...args], { env: home.env });
    let output = '';
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (data) => {
        output += data;
      });
    await once(child, 'close');
    return output.trim();
  };
  bundle('main.cjs', 'a', 'one');
  return { bundle, run, cache: path.join(home.root, 'dist/cache') };
}

test('racing first runs leave one cache, which a new bundle of the same length does not use', async () => {
  const { bundle, run, cache } = install();
  expect(await Promise.all([run(), run(), run(), run()])).toEqual(['one', 'one', 'one', 'one']);
  expect(fs.readdirSync(cache)).toEqual([`a-${process.versions.v8}-${process.arch}`]);
  bundle('main.cjs', 'a', 'two');
  expect(await run()).toBe('one'); // which shows that the cache is what runs
  bundle('main.cjs', 'b', 'two');
  expect(await run()).toBe('two');
});

test('it runs with a cache that is cut short or was made under other flags, and where none can be written', async () => {
  const { run, cache } = install();
  await run();
  expect(await run([], ['--max-old-space-size=512'])).toBe('one');
  fs.truncateSync(path.join(cache, fs.readdirSync(cache)[0]), 100);
  expect(await run()).toBe('one');
  fs.rmSync(cache, { recursive: true });
  fs.writeFileSync(cache, '');
  expect(await run()).toBe('one');
});

test("a hook runs its own bundle, and the hook's help the main one", async () => {
  const { bundle, run } = install();
  bundle('hook.cjs', 'h', 'hook');
  expect(await Promise.all([run(['hook', 'codex']), run(['hook', 'codex', '--help']), run(['hook'])])).toEqual([
    'hook',
    'one',
    'one',
  ]);
});

test.each([[['recall', 'word']], [['search', 'word']], [['run', '--', 'true']], [['status']]])(
  '%j loads no package but SQLite',
  (args) => {
    const home = newHome().place('codex');
    home.cli(['import']);
    const probe = home.write(
      'probe.cjs',
      "process.on('exit', () => console.error(Object.keys(require.cache).join('\\n')));",
    );
    const { stderr } = home.cli(args, { env: { ...home.env, NODE_OPTIONS: `--require ${probe}` } });
    expect([...new Set(stderr.match(/(?<=node_modules\/)[^/]+/g))]).toEqual([DRIVER]);
  },
);
