import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { jsonl, newHome, ran, ROOT, user } from '../support/home.js';
import { openBrowser } from '../support/terminal.js';

// npm needs the user's own registry and header settings, but not what the surrounding `npm run` says about this checkout.
const npmEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(?:npm_(?!config_nodedir$)|INIT_CWD|NODE_ENV)/.test(name)),
);
const run = (program, args, cwd, env = npmEnv) =>
  execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] });

function expectRecallByMeaning(home, bin) {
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

test('installed from npm pack, the command recalls by meaning and browses, and the library is typed', async () => {
  const home = newHome({ embed: true });
  run('npm', ['pack', '--pack-destination', home.root], ROOT);
  const tarball = fs.readdirSync(home.root).find((name) => name.endsWith('.tgz'));
  home.write('work/package.json', '{ "type": "module" }');
  run('npm', ['install', path.join(home.root, tarball)], home.cwd);
  expectRecallByMeaning(home, path.join(home.cwd, 'node_modules/.bin/memoryctl'));
  expect(
    fs.readFileSync(path.join(home.cwd, 'node_modules/memoryctl/dist/THIRD-PARTY-LICENSES.txt'), 'utf8'),
  ).toContain('@xenova/transformers');
  const terminal = await openBrowser(home, '', { cli: path.join(home.cwd, 'node_modules/.bin/memoryctl') });
  await terminal.sees('Rename the invoice exporter.');

  home.write(
    'work/use.ts',
    `import { openMemory, type Answer } from 'memoryctl';
     const answer: Answer = await openMemory().recall('database is down');
     // @ts-expect-error a mode is not a number
     const wrong: number = answer.mode;
     console.log(wrong);`,
  );
  run(
    path.join(ROOT, 'node_modules/.bin/tsc'),
    ['--strict', '--module', 'nodenext', '--target', 'es2022', 'use.ts'],
    home.cwd,
  );
  expect(run(process.execPath, ['use.js'], home.cwd, home.env)).toBe('hybrid\n');
});

test("installed globally from a git URL by the README's line, it recalls by meaning", () => {
  const home = newHome({ embed: true });
  const repository = path.join(home.root, 'repository');
  for (const name of run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], ROOT).split('\0')) {
    if (name && fs.existsSync(path.join(ROOT, name))) fs.cpSync(path.join(ROOT, name), path.join(repository, name));
  }
  const git = (...args) =>
    run('git', ['-c', 'user.name=Dev', '-c', 'user.email=dev@example.com', ...args], repository, home.env);
  git('init');
  git('add', '.');
  git('commit', '-m', 'The working tree');
  run(
    'npm',
    ['install', '--global', '--install-links', '--prefix', path.join(home.root, 'global'), `git+file://${repository}`],
    home.root,
  );
  fs.rmSync(repository, { recursive: true });
  expectRecallByMeaning(home, path.join(home.root, 'global/bin/memoryctl'));
});
