import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { downloadEnv } from '../../scripts/download-env.mjs';
import { jsonl, newHome, ran, ROOT, user } from '../support/home.js';

const COMMANDS =
  `recall merge handoff run status pin pins unpin repair clone checkpoint setup inject hook mcp browse threads states log history stats show diff
  consult filter recover ledger serve import embed doctor backup forget gc link exclude completion`.split(/\s+/);

test('the help lists every command, recall and merge first, and each has an example', () => {
  const { cli } = newHome();
  expect(cli(['--help']).stdout.match(/(?<=^ {2})[a-z]+(?=\S* (?:\[options|<| ))/gm)).toEqual(COMMANDS);
  for (const name of COMMANDS)
    expect(cli([name, '--help'])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining(`Example:\n  memoryctl ${name}`),
    });
});

test('bare memoryctl is status; --json and -C go before or after the command', () => {
  const home = newHome().place('demo');
  const outputs = [
    ['--json', '-C', home.cwd],
    ['-C', home.cwd, 'status', '--json'],
    ['--json', 'status', '-C', home.cwd],
  ].map((args) => home.cli(args, { cwd: home.root }).stdout);
  expect(new Set(outputs).size).toBe(1);
  expect(JSON.parse(outputs[0]).threads[0].breaks[0]).toMatchObject({ lastGood: 'n3', firstBad: 'n4' });
});

test.each([
  [['stauts'], 2, /Unknown command "stauts". Nearest: .*status/],
  [['merge'], 2, /missing required argument/],
  [['merge', 'n1', 'n2', '--to', 'claud'], 2, /Unknown host "claud". Choose from: claude/],
  [['merge', 'n1', 'n99'], 1, /no state n99. It has n1\.\.n7/],
  [['recall', 'x', '--limit', 'many'], 2, /'many' is invalid/],
  [['recall', 'x', '--budget', '30'], 2, /Give at least 120/],
  [['recall', 'x', '--limt', '3'], 2, /Did you mean --limit/],
  [['recall', 'x', '--since', 'lately'], 2, /"lately" is not a time/],
  [['recover', 'n1', '--lines', '9-2'], 2, /"9-2" is not a range/],
  [['import', '../codx'], 1, /no such file or folder. Nearest: codex/],
  [['-C', '/no/such/folder'], 2, /is not a folder/],
])('%j exits %i with the cause and no stack trace', (args, status, message) => {
  const result = newHome().place('demo').cli(args);
  expect(result).toMatchObject({ status, stdout: '', stderr: expect.stringMatching(message) });
  expect(result.stderr).not.toMatch(/^\s+at /m);
});

test('queries without end, or in an encoding that is not declared, are refused', () => {
  const { cli } = newHome();
  const ask = (file, input) => cli(['recall', '--queries', file], { input }).stderr;
  expect(ask('/dev/zero')).toMatch(/over the limit of 16 MiB/);
  expect(ask('-', 'y\n'.repeat(100_001))).toMatch(/over the limit of 100,000 lines/);
  expect(ask('-', Buffer.from('lock\n', 'utf16le'))).toMatch(/UTF-16 without a BOM/);
  const bigEndian = Buffer.from('\uFEFFlock\r\nkey\r\n', 'utf16le').swap16();
  expect(JSON.parse(cli(['--json', 'recall', '--queries', '-'], { input: bigEndian }).stdout)).toHaveLength(2);
});

test('records and queries come from standard input, and a query may look like a flag', () => {
  const { cli } = newHome();
  const imported = cli(['import', '-'], { input: jsonl([user('pass --allow-lock to it'), '{oops', user('second')]) });
  expect(imported).toMatchObject({ status: 0, stderr: 'Skipped stdin:2: the record is not valid JSON\n' });
  const answers = JSON.parse(
    cli(['--json', 'recall', '--queries', '-'], { input: '\uFEFFsecond\r\n\r\nlock\r\n' }).stdout,
  );
  expect(answers.map((answer) => answer.results[0].text)).toEqual(['second', 'pass --allow-lock to it']);
  expect(cli(['recall', '-Cfoo second']).stdout).toContain('"second"');
  expect(cli(['recall', '--allow-lock']).stdout).toContain('"pass --allow-lock to it"');
});

test('only recover gives secrets and escapes', async () => {
  const home = newHome();
  const output = '\x1b[31mError: denied\x1b[0m\r\nAPI_TOKEN=abcdef123456\nlast';
  await home.importRecords([user(output), ran(`deploy ${output}`, 1, output)]);
  const [message, { ref }] = await home.memory.log();
  for (const args of [
    ['status'],
    ['threads'],
    ['log'],
    ['recall'],
    ['recall', 'denied'],
    ['show', ref],
    ['show', message.ref],
  ]) {
    for (const { stdout } of [home.cli(args), home.cli(['--json', ...args])]) {
      expect([stdout.includes('denied'), stdout.includes('abcdef123456'), stdout.includes('[31m')]).toEqual([
        true,
        false,
        false,
      ]);
    }
  }
  expect(home.cli(['recover', ref]).stdout).toBe(output);
  expect(home.cli(['recover', ref, '--lines', '2-', '--grep', 'denied|TOKEN']).stdout).toBe('API_TOKEN=abcdef123456\n');
});

test.each([120, 201, 300, 500, 1000])('a search prints at most its budget of %i tokens', (budget) => {
  const { stdout } = newHome()
    .place('demo')
    .cli(['recall', 'npm test fail', '--budget', `${budget}`, '--limit', '20']);
  expect(stdout).toMatch(/\d+ matches/);
  expect(Buffer.byteLength(stdout)).toBeLessThanOrEqual(4 * budget);
});

test('the demo tells the whole story', () => {
  const env = {
    PATH: process.env.PATH,
    HOME: newHome().root,
    MEMORYCTL_MODELS: process.env.MEMORYCTL_MODELS,
    ...downloadEnv,
  };
  const { status, stdout } = spawnSync(process.execPath, [`${ROOT}/scripts/demo.mjs`], { env, encoding: 'utf8' });
  expect(status).toBe(0);
  expect(stdout).toMatch(/LOST[^]*ECONNREFUSED[^]*Brief of codex[^]*codex resume [\da-f-]{36}[^]*FIXED/);
});
