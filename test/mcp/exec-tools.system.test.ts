import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { newHome, textOf } from '../support/home.js';
import { connect } from '../support/mcp.js';

const shell = (code, more = {}) => ['ctx_execute', { language: 'shell', code, ...more }];
const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 50 });

/** The processes whose command line holds `mark`. */
function processesWith(mark) {
  return fs.readdirSync('/proc').filter((pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(mark);
    } catch {
      return false;
    }
  });
}

/** A folder outside the temporary one, which the sandbox hides, so that only its read-only mount protects it. */
function visibleFolder() {
  const folder = fs.mkdtempSync(path.join('/var/tmp', 'memoryctl-test-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  return folder;
}

async function listening(address) {
  const server = net.createServer((socket) => socket.end()).listen(...address);
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return server.address();
}

test('a batch returns the passages for each query, and keeps each run as evidence', async () => {
  const home = newHome();
  home.write('work/notes.txt', 'the ramp takes forty tonnes\n');
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']]) home.git(...args);
  const { text } = await connect(home, '--allow-exec');
  const commands = [
    {
      label: 'noise',
      command: 'seq 9000; echo "quota of $((6*7)) exceeded" >&2; seq 9000; echo "tide at $((2*7))h"; seq 9000; exit 3',
    },
    { label: 'manual', command: 'cat notes.txt' },
  ];
  const answer = await text('ctx_batch_execute', { commands, queries: ['quota exceeded', 'tide'], concurrency: 2 });
  expect(answer).toMatch(/## noise[^]*\[exit 3; [^]*## manual\nthe ramp takes forty tonnes\n\[exit 0; c_/);
  for (const line of ['quota of 42', 'tide at 14h']) expect(answer).toContain(line);
  expect(answer.length).toBeLessThan(1500);
  expect(await text('ctx_search', { queries: ['forty tonnes'], source: 'manual' })).toMatch(/forty tonnes\n +fresh: /);
  expect(await text('ctx_search', { queries: ['forty tonnes'], source: 'noise' })).toContain('Nothing found');
  expect(textOf(await home.memory.recover(/ctx_recover (c_\w+)/.exec(answer)[1])).split('\n')).toHaveLength(27_003);
});

test.each([
  ['shell', 'echo "got ${#FILE_CONTENT}"; echo oops >&2; exit 4'],
  [
    'javascript',
    'await 0; console.log("got", FILE_CONTENT.length); require("fs").writeSync(2, "oops"); process.exit(4)',
  ],
  ['python', 'import sys\nprint("got", len(FILE_CONTENT))\nprint("oops", file=sys.stderr)\nsys.exit(4)'],
])('%s gets the file, and its stderr and exit code come back', async (language, code) => {
  const home = newHome();
  home.write(`work/it's $(big).txt`, 'x'.repeat(300_000));
  const { call } = await connect(home, '--allow-exec');
  expect(await call('ctx_execute_file', { path: `it's $(big).txt`, language, code })).toEqual({
    text: expect.stringMatching(/^got 300000\noops\n\[exit 4; c_\w+\]$/),
    isError: true,
  });
});

test('a line in the middle of megabytes is found later, although no query asked for it', async () => {
  const { text } = await connect(newHome(), '--allow-exec');
  await text(...shell('seq 200000; echo "walrus on pier $((6*7))"; seq 200000'));
  expect(await text('ctx_search', { queries: ['walrus'] })).toContain('walrus on pier 42');
});

test('an output that fits comes back whole', async () => {
  const { text } = await connect(newHome(), '--allow-exec');
  expect((await text(...shell('seq -f "crossing %g left on time" 150'))).split('\n')).toHaveLength(151);
});

test('Python code is the main module, so its own tests are found', async () => {
  const { text } = await connect(newHome(), '--allow-exec');
  const code = 'import unittest\nclass T(unittest.TestCase):\n  def test(self): pass\nunittest.main()';
  expect(await text('ctx_execute', { language: 'python', code })).toContain('Ran 1 test');
});

test('JavaScript that forks a file starts that file, and not itself again', async () => {
  const home = newHome();
  home.write('work/child.cjs', 'console.log("child");');
  const { text } = await connect(home, '--allow-exec');
  const code = 'process.send ? console.log("itself") : require("child_process").fork("child.cjs")';
  expect(await text('ctx_execute', { language: 'javascript', code })).toMatch(/^child\n\[exit 0/);
});

test('JavaScript loses no output when it ends with process.exit', async () => {
  const { text } = await connect(newHome(), '--allow-exec');
  const code = 'console.log("tide\\n".repeat(400_000)); console.error("total", 6 * 7); process.exit(1)';
  expect(await text('ctx_execute', { language: 'javascript', code })).toMatch(/total 42\n.* of 400,002 lines/);
});

test('a run that was killed is never fresh', async () => {
  const home = newHome();
  home.write('work/notes.txt', 'the ramp takes forty tonnes\n');
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']]) home.git(...args);
  const { text } = await connect(home, '--allow-exec');
  await text(...shell('echo sounding; sleep 100', { timeout: 300 }));
  expect(await text('ctx_search', { queries: ['sounding'] })).toMatch(/exit 137[^]*\n +unknown: /);
});

test('a run is kept although the store was deleted while the server lived', async () => {
  const home = newHome();
  const { text } = await connect(home, '--allow-exec');
  await text(...shell('echo before'));
  fs.rmSync(home.env.MEMORYCTL_HOME, { recursive: true });
  const [ref] = /c_\w+/.exec(await text(...shell('echo after')));
  expect(home.cli(['recover', ref]).stdout).toBe('after\n');
});

describe('confinement', () => {
  test('no submodule gets a config from the code: not an empty one, a missing one or a nested one', async () => {
    const home = newHome();
    const link = (folder, name) =>
      home.git('-C', folder, 'update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},${name}`);
    for (const folder of ['.', 'full', 'full/nested']) home.git('init', folder);
    for (const name of ['empty', 'missing', 'full']) link('.', name);
    link('full', 'nested');
    fs.mkdirSync(path.join(home.cwd, 'empty'));
    const { text } = await connect(home, '--allow-exec');
    const files = ['empty/.git/a', 'missing/.git/a', 'full/.git/a', 'full/nested/.git/a', 'full/nested/a'];
    const code = `for f in ${files.join(' ')}; do mkdir -p $(dirname $f) && : > $f && echo "wrote $f"; done 2>/dev/null`;
    expect((await text(...shell(code))).match(/^wrote .*/gm)).toEqual(['wrote full/nested/a']);
    expect(fs.readdirSync(home.cwd).sort()).toEqual(['.git', 'empty', 'full']);
  });

  test('a pair of sockets can be streams, but not datagrams, which could be sent to any socket', async () => {
    const { text } = await connect(newHome(), '--allow-exec');
    const code = 'from socket import *\nsocketpair()\nprint("streams")\nsocketpair(AF_UNIX, SOCK_DGRAM)';
    expect(await text('ctx_execute', { language: 'python', code })).toMatch(/^streams\n[^]*PermissionError/);
  });

  test('writes land only in the working folder, and not in what git or a host would run', async () => {
    const home = newHome();
    const outside = visibleFolder();
    home.git('init');
    home.write('work/.codex/config.toml', '');
    const { text } = await connect(home, '--allow-exec');
    const closed = [
      `${outside}/a`,
      '.git/hooks/pre-commit',
      '.codex/config.toml',
      '.claude/settings.json',
      '.mcp.json',
    ];
    const tries = [...closed, 'inside', '$TMPDIR/scratch'].map(
      (file) => `mkdir -p $(dirname ${file}); echo x > ${file} && echo "wrote ${file}"`,
    );
    const answer = await text(...shell(`exec 2>/dev/null; ${tries.join('; ')}; echo x > ../beside; mv .git moved`));
    expect(answer.match(/^wrote .*/gm)).toEqual(['wrote inside', 'wrote /tmp/scratch']);
    expect(fs.readdirSync(home.cwd).sort()).toEqual(['.codex', '.git', 'inside']);
    expect([fs.readdirSync(outside), fs.readdirSync(home.env.TMPDIR), fs.existsSync(`${home.root}/beside`)]).toEqual([
      [],
      [],
      false,
    ]);
  });

  test("a server of this test's is reached only with --allow-network, and its Unix socket never", async () => {
    const home = newHome();
    const [{ port }, socket] = [await listening([0, '127.0.0.1']), await listening([path.join(visibleFolder(), 's')])];
    const code = `for (const to of [{ port: ${port}, host: '127.0.0.1' }, { path: '${socket}' }])
      console.log(await new Promise((done) => require('net').connect(to, () => done('reached')).on('error', (e) => done(e.code))));`;
    const reach = async (...flags) =>
      (
        await (await connect(home, '--allow-exec', ...flags)).text('ctx_execute', { language: 'javascript', code })
      ).split('\n', 2);
    expect(await reach()).toEqual(['ECONNREFUSED', 'EPERM']);
    expect(await reach('--allow-network')).toEqual(['reached', 'EPERM']);
  });

  test("code gets neither the server's keys nor its stdin, and paths outside are refused", async () => {
    const home = newHome({ env: { FERRY_API_KEY: 'dummy' } });
    fs.symlinkSync(home.write('outside.txt', ''), path.join(home.cwd, 'link'));
    const { text } = await connect(home, '--allow-exec');
    expect(await text(...shell('cat; echo "[${FERRY_API_KEY:-unset}]"'))).toMatch(/^\[unset\]/);
    expect(await text(...shell('true', { cwd: '..' }))).toContain('outside the working folder');
    expect(await text('ctx_execute_file', { path: 'link', language: 'shell', code: 'true' })).toContain(
      'outside the working folder',
    );
  });

  test.each([
    ['there is no bubblewrap', undefined, /bwrap\) is not on the PATH/],
    ['bubblewrap cannot start', 'bin', /does not start \(no namespaces here\)/],
    ['the only bubblewrap lies in the working folder', 'work/bin', /bwrap\) is not on the PATH/],
  ])('when %s, nothing runs', async (_, folder, reason) => {
    const home = newHome();
    if (folder) fs.chmodSync(home.write(`${folder}/bwrap`, '#!/bin/sh\necho no namespaces here >&2; exit 1\n'), 0o755);
    home.env.PATH = path.join(home.root, folder ?? 'none');
    const { call } = await connect(home, '--allow-exec');
    expect(await call(...shell(': > ran'))).toEqual({ text: expect.stringMatching(reason), isError: true });
    expect(fs.readdirSync(home.cwd).filter((name) => name !== 'bin')).toEqual([]);
  });
});

test.each(['a timeout', 'a cancel', "the client's exit"])('%s ends all that the code started', async (ending) => {
  const home = newHome();
  const mark = randomUUID();
  const { client, text } = await connect(home, '--allow-exec');
  const cancel = new AbortController();
  const code = `trap '' TERM; setsid sh -c 'touch started; sleep 100; : ${mark}' & echo begun; sleep 100`;
  const answer = text(...shell(code, { timeout: ending === 'a timeout' ? 3000 : 100_000 }), {
    signal: cancel.signal,
  }).catch(() => 'none');
  await eventually(() => expect(fs.existsSync(path.join(home.cwd, 'started'))).toBe(true));
  if (ending === 'a cancel') cancel.abort();
  if (ending === "the client's exit") await client.close();
  if (ending === 'a timeout')
    expect(await answer).toMatch(/^begun\n\[exit 137; c_\w+\]\n\[killed: timed out after 3,000 ms\]/);
  await eventually(() => expect([processesWith(mark), fs.readdirSync(home.cwd)]).toEqual([[], ['started']]));
});
