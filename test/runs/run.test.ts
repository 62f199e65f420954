import { createHash, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { newHome, ran, ROOT } from '../support/home.js';
import { appears, json, sh, shell } from './support.js';

const FLOOD = 'seq 3000; echo "Error: boom"; seq 3000';

test('run exits as its command did', () => {
  const home = newHome();
  home.write('work/plain.txt', '');
  const commands = [sh('exit 42'), sh('kill -TERM $$'), ['--', 'no-such-program'], ['--', './plain.txt'], ['true']];
  expect(commands.map((args) => home.cli(['run', ...args]).status)).toEqual([42, 143, 127, 126, 0]);
  expect(home.cli(['run', '--', 'nor-this']).stdout).toMatch(/^nor-this: command not found\n\[exit 127; c_\w+\]\n$/);
});

test('arguments, standard input and the order of both streams are kept', () => {
  const home = newHome();
  expect(home.cli(['run', '--', 'printf', '[%s]', 'a b', '$HOME', '--json', '-C x', 'recall', '']).stdout).toContain(
    '[a b][$HOME][--json][-C x][recall][]',
  );
  const { ref } = json(home, ['run', ...sh('cat; echo 2 >&2; echo 3 > /dev/stderr; echo 4')], { input: '1\n' });
  expect(home.cli(['recover', ref]).stdout).toBe('1\n2\n3\n4\n');
});

test('a long failure is cut with a receipt, and recover gives any part of it', () => {
  const home = newHome();
  const { ref, text, bytesIn, bytesOut } = json(home, ['run', ...sh(`${FLOOD}; exit 3`)]);
  expect(text).toMatch(
    new RegExp(`Error: boom[^]*\\n\\[exit 3; \\d+ of 6,001 lines; the rest: memoryctl recover ${ref}\\]$`),
  );
  expect([bytesOut, bytesOut < bytesIn / 20]).toEqual([Buffer.byteLength(text), true]);
  expect(home.cli(['recover', ref, '--lines', '3000-3002']).stdout).toBe('3000\nError: boom\n1\n');
  expect(home.cli(['recover', ref, '--grep', '^(\\w+)+: bo']).stdout).toBe('Error: boom\n');
});

test('--quiet, --focus and --budget', () => {
  const home = newHome();
  const passing = ['filter', '--command', 'pytest', '--exit-code', '0'];
  expect(
    home.cli(['run', '--quiet', '--label', 'unit', '--', 'printf', '.....\n===== 5 passed in 0.1s =====\n']).stdout,
  ).toMatch(/^✓ unit \(5 tests passed; c_\w+\)\n$/);
  expect(home.cli(['run', '--quiet', '--label', 'unit', ...sh(`${FLOOD}; exit 1`)]).stdout).toMatch(
    /^✗ unit\n[^]*Error: boom/,
  );
  const input = Array.from(
    { length: 900 },
    (_, n) => `user${n} has the role ${n === 444 ? 'auditor' : 'guest'}\n`,
  ).join('');
  expect(home.cli([...passing, '--focus', 'what about user300'], { input }).stdout).toContain('user300 has');
  const errors = Array.from(
    { length: 300 },
    (_, n) => `src/größe${n}.c:1: error: ${randomBytes(9).toString('hex')}\n`,
  ).join('');
  for (const budget of [30, 47, 100, 400]) {
    const { text } = json(home, ['filter', '--exit-code', '1', '--budget', `${budget}`], { input: errors });
    expect([Buffer.byteLength(text) <= 4 * budget, /recover c_\w+\]$/.test(text)]).toEqual([true, true]);
  }
  expect(home.cli(['run', '--budget', '5', '--', 'touch', 'ran']).status).toBe(2);
  expect(fs.existsSync(`${home.cwd}/ran`)).toBe(false);
});

test('failing tests under exit 0 are said to have failed', () => {
  const { status, stdout } = newHome().cli(['run', '--quiet', '--', 'printf', '--- FAIL: TestCart (0.00s)\nFAIL\n']);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/^✗[^]*\[exit 0, but the output shows a failure/)]);
});

test('binary output is stored whole and described', () => {
  const home = newHome();
  const bytes = randomBytes(3_000_000);
  const { ref, text } = json(home, ['filter'], { input: bytes });
  expect([text.length < 400, /binary/i.test(text)]).toEqual([true, true]);
  expect(bytes.equals(home.cli(['recover', ref], { encoding: 'buffer' }).stdout)).toBe(true);
});

test.each(['SIGINT', 'SIGTERM'])('%s reaches the command, and the partial output is kept', async (signal) => {
  const home = newHome();
  const running = home.start([
    '--json',
    'run',
    ...sh('trap "echo stopping; exit 7" INT TERM; echo begun; touch ready; while :; do sleep 0.1; done'),
  ]);
  await appears(home, 'ready');
  running.child.kill(signal);
  const { status, stdout } = await running;
  expect([status, home.cli(['recover', JSON.parse(stdout).ref]).stdout]).toEqual([7, 'begun\nstopping\n']);
});

test('a process that the command leaves behind is neither awaited nor killed', async () => {
  const home = newHome();
  expect(
    home.cli(['run', ...sh('(until [ -e go ]; do sleep 0.1; done; echo late && touch survived) & echo started')])
      .stdout,
  ).toMatch(/^started\n.*later output is not kept/);
  home.write('work/go', '');
  await appears(home, 'survived');
});

test.each([
  ['200 MB of lines', 'yes "step finished, with nothing to report here" | head -c 200000000'],
  ['200 MB that does not compress', 'head -c 200000000 /dev/urandom'],
  ['one line of 50 MB', 'head -c 50000000 /dev/zero | tr "\\0" x'],
])('%s needs under 200 MB of memory, and comes back whole', (_, script) => {
  const home = newHome();
  const peak = home.write('peak.cjs', "process.on('exit', () => console.error(process.resourceUsage().maxRSS))");
  const { stdout, stderr } = home.cli(['--json', 'run', ...sh(`${script} | tee out`)], {
    env: { ...home.env, NODE_OPTIONS: `--require ${peak}` },
  });
  const { ref, text } = JSON.parse(stdout);
  expect(Number(stderr) * 1024).toBeLessThan(200e6);
  expect(text.length).toBeLessThan(5000);
  expect(shell(home, `memoryctl recover ${ref} | cmp - out`).status).toBe(0);
});

test.each([
  ['a store that cannot be written', { MEMORYCTL_HOME: '/dev/null/memoryctl' }],
  ['a store that is a file', { MEMORYCTL_HOME: `${ROOT}/package.json` }],
  ['no temporary folder either', { MEMORYCTL_HOME: '/dev/null/memoryctl', TMPDIR: '/dev/null/none' }],
])('with %s, the command runs and nothing is cut', (_, env) => {
  const home = newHome({ env });
  const whole = shell(home, FLOOD).stdout;
  expect(home.cli(['run', ...sh(`${FLOOD}; exit 3`)])).toMatchObject({
    status: 3,
    stdout: whole,
    stderr: expect.stringContaining('none of it was cut'),
  });
  expect(json(home, ['run', ...sh(FLOOD)])).toMatchObject({ ref: null, text: whole });
});

test.each([3_000_000, 30_000_000])(
  'when the disk fills under an output of %i bytes, all of it is passed on',
  (size) => {
    const home = newHome();
    // Text that hardly compresses. Random bytes would now and then look like a secret.
    const bytes = Buffer.from(
      randomBytes(size / 2)
        .toString('hex')
        .replace(/.(.{39})/g, '\n$1'),
    );
    home.write('work/data', bytes);
    // The limit on a file's size makes writes fail as on a full disk.
    const { stdout, stderr } = shell(
      home,
      'memoryctl threads >/dev/null; trap "" XFSZ; ulimit -f 2000; memoryctl run -- cat data | git hash-object --stdin',
    );
    expect([stdout.trim(), stderr]).toEqual([
      createHash('sha1').update(`blob ${size}\0`).update(bytes).digest('hex'),
      expect.stringContaining('none of it was cut'),
    ]);
    expect(json(home, ['ledger']).rows).toEqual([]);
  },
);

test('the ledger has rows, totals by command, and for one ref the rules that cut', async () => {
  const home = newHome();
  const runs = [sh(FLOOD), ['--', 'seq', '2000'], ['--', 'seq', '3']].map((args) => json(home, ['run', ...args]));
  const { rows, totals } = json(home, ['ledger']);
  expect(rows.map(({ ref, bytesIn, bytesOut }) => ({ ref, bytesIn, bytesOut }))).toEqual(
    runs.toReversed().map(({ ref, bytesIn, bytesOut }) => ({ ref, bytesIn, bytesOut })),
  );
  expect(totals).toMatchObject({
    runs: 3,
    bytesSaved: runs.reduce((sum, each) => sum + each.bytesIn - each.bytesOut, 0),
    byCommand: [{ command: 'seq', runs: 3 }],
  });
  const [{ cuts, lines, keptLines }] = json(home, ['ledger', runs[0].ref]).rows;
  expect(cuts.reduce((sum, cut) => sum + cut.lines, keptLines)).toBe(lines);
  expect(home.cli(['ledger', runs[0].ref]).stdout).toContain(cuts[0].rule);

  await home.importRecords([ran('make', 2, shell(home, FLOOD).stdout)]);
  const [imported] = await home.memory.log({ thread: 't1' });
  expect(json(home, ['ledger', imported.ref]).rows[0].cuts[0].rule).toBe(cuts[0].rule);
  expect(json(home, ['-C', home.root, 'ledger']).rows).toEqual([]);
});

test("the config file adds a user's patterns, and a mistake in it is named but stops nothing", () => {
  const home = newHome();
  const run = () => home.cli(['run', '--', 'seq', '3000']);
  expect(run().stdout).not.toContain('\n1234\n');
  home.write('store/config.toml', '\uFEFF[[filters.keep]]\r\npattern = "^1234$"\r\n');
  expect(run().stdout).toContain('\n1234\n');
  home.write('store/config.toml', '[filters.rules]\n"general.repeat" = false');
  expect(run()).toMatchObject({ status: 0, stderr: expect.stringMatching(/config\.toml[^]*general\.repeats/) });
});

test("a command's own options are never taken for memoryctl's", () => {
  expect(newHome().cli(['run', 'echo', '--quiet', 'hi'])).toMatchObject({ status: 2, stdout: '' });
});

test('the status survives a reader that leaves early', () => {
  const home = newHome({ env: { MEMORYCTL_HOME: '/dev/null/memoryctl' } });
  expect(
    shell(home, '(memoryctl run -- sh -c "seq 100000; exit 3"; echo $? > status) | head -1; cat status').stdout,
  ).toBe('1\n3\n');
});

test('--quiet does not hide trouble whose status a pipe hid', () => {
  expect(newHome().cli(['run', '--quiet', '--label', 'x', '--', 'bash', '-ec', 'no-such-tool | cat']).stdout).toMatch(
    /^\? x\n.*command not found/,
  );
});

test('a secret in an argument is masked whole', () => {
  const home = newHome();
  home.cli(['run', '--', 'env', 'DB_PASSWORD=correct horse battery', 'true']);
  expect(json(home, ['ledger']).rows[0].command).toBe("env DB_PASSWORD='[secret]' true");
});
