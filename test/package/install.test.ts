import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { NEWEST_NODE } from '../../scripts/other-nodes.mjs';
import { jsonl, MODELS, ran, ROOT, user } from '../support/home.js';
import { openBrowser } from '../support/terminal.js';
import { cloneCheckout, newMachine, run } from './machine.js';

const [INSTALL_LINE] = /^npm .*?(?= +# install\b)/m.exec(fs.readFileSync(path.join(ROOT, 'README.md'), 'utf8'));
const installFrom = (source) => INSTALL_LINE.replace(/\S+$/, source);

const shared = fs.mkdtempSync(path.join(os.tmpdir(), 'memoryctl-package-'));
const compiled = path.join(shared, 'better_sqlite3.node');
afterAll(() => fs.rmSync(shared, { recursive: true }));

function packedTarball() {
  const find = () => fs.readdirSync(shared).find((name) => name.endsWith('.tgz'));
  if (!find()) run('npm', ['pack', '--pack-destination', shared], ROOT);
  return path.join(shared, find());
}

function expectRecallByMeaning({ home }, bin = 'memoryctl') {
  const file = home.write(
    'records.jsonl',
    jsonl([
      user('Rename the invoice exporter.'),
      ran('npm run migrate', 1, 'Error: connect ECONNREFUSED 127.0.0.1:5432'),
    ]),
  );
  run(bin, ['import', file], home.cwd, home.env);
  const answer = JSON.parse(run(bin, ['--json', 'recall', 'database is down'], home.cwd, home.env));
  expect([answer.mode, answer.results[0].text]).toEqual(['hybrid', expect.stringContaining('ECONNREFUSED')]);
}

/** The clone is deleted afterwards, to show that the install does not lean on it. */
function installInClone(machine, line) {
  const clone = cloneCheckout(machine.home);
  machine.shell(line, clone);
  fs.rmSync(clone, { recursive: true });
}

test.each([11, 10])(
  "on Node 20 with npm %i, the README's line compiles once and outlives an upgrade of Node",
  (npm) => {
    const machine = newMachine({ node: 20, npm, compiled });
    installInClone(machine, INSTALL_LINE);
    expect(machine.buildToolsUsed()).toEqual(['make']);
    expectRecallByMeaning(machine);
    machine.useNode(NEWEST_NODE);
    expectRecallByMeaning(machine);
  },
);

test("on the newest Node with npm 12, the README's line starts no build tool", () => {
  const machine = newMachine({ node: NEWEST_NODE, npm: 12 });
  installInClone(machine, INSTALL_LINE);
  expect(machine.buildToolsUsed()).toEqual([]);
  expectRecallByMeaning(machine);
});

test.each([
  [22, 10],
  [24, 11],
  [NEWEST_NODE, 12],
])('on Node %i with npm %i, a tarball installs with no build tool, and runs on another Node', (node, npm) => {
  const machine = newMachine({ node, npm });
  machine.shell(installFrom(packedTarball()));
  expect(machine.buildToolsUsed()).toEqual([]);
  expectRecallByMeaning(machine);
  machine.useNode(node === 24 ? NEWEST_NODE : 24);
  expectRecallByMeaning(machine);
});

test('on Node 20 with no compiler, the first command says that SQLite was not compiled, and what to do', () => {
  const machine = newMachine({ node: 20, npm: 11 });
  machine.shell(installFrom(packedTarball()));
  expect(() => run('memoryctl', ['status'], machine.home.cwd, machine.home.env)).toThrow(
    /SQLite does not load on Node v20.*compiled on install.*Use Node 22\.14.*C\+\+ compiler/,
  );
});

test('in a fresh clone with no compiler, the demo sets itself up', () => {
  const machine = newMachine({ node: NEWEST_NODE, npm: 12 });
  const shown = machine.shell(`MEMORYCTL_MODELS='${MODELS}' npm run demo`, cloneCheckout(machine.home));
  expect(shown).toMatch(/database is down".*\n[^$]*ECONNREFUSED[^]*The demo home is deleted/);
  expect(machine.buildToolsUsed()).toEqual([]);
});

test("as a project's dependency, the command browses and the library is typed", async () => {
  const machine = newMachine({ node: NEWEST_NODE, npm: 12 });
  const { home } = machine;
  home.write('work/package.json', '{ "type": "module" }');
  machine.shell(`npm install '${packedTarball()}'`);
  const cli = path.join(home.cwd, 'node_modules/.bin/memoryctl');
  expectRecallByMeaning(machine, cli);
  expect(
    fs.readFileSync(path.join(home.cwd, 'node_modules/memoryctl/dist/THIRD-PARTY-LICENSES.txt'), 'utf8'),
  ).toContain('@xenova/transformers');
  const terminal = await openBrowser(home, '', { cli, node: 'node' });
  await terminal.sees('Rename the invoice exporter.');

  home.write(
    'work/use.ts',
    `import { openMemory } from 'memoryctl';
     const answer = await openMemory().recall('database is down');
     // @ts-expect-error a mode is not a number
     const wrong: number = answer.mode;
     console.log(wrong);`,
  );
  run(
    path.join(ROOT, 'node_modules/.bin/tsc'),
    ['--strict', '--module', 'nodenext', '--target', 'es2022', 'use.ts'],
    home.cwd,
  );
  expect(run('node', ['use.js'], home.cwd, home.env)).toBe('hybrid\n');
});
