import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { READ_ONLY_TOOLS } from '../../src/hosts/setup.js';
import * as claude from '../support/claude.js';
import * as codex from '../support/codex.js';
import { jsonl, newHome, ran, summary, user } from '../support/home.js';
import { connect } from '../support/mcp.js';

const OTHER = '01990000-0000-7000-8000-0000000000d1';
const SUMMARIES = ['## Constraints\n- The user said: "Never push to main."\n## Goal\n- Fares.', '## Goal\n- Fares.'];

test('the tools that execute are opt-in, only the readers claim to read, and the list is small', async () => {
  const home = newHome();
  const [plain, all] = await Promise.all(
    [[], ['--allow-exec']].map(async (flags) => (await (await connect(home, ...flags)).client.listTools()).tools),
  );
  expect(plain.map(({ name }) => name)).toEqual([
    ...READ_ONLY_TOOLS,
    'ctx_merge',
    'ctx_handoff',
    'ctx_pin',
    'ctx_inject',
  ]);
  expect(all.filter(({ annotations }) => annotations.readOnlyHint).map(({ name }) => name)).toEqual(READ_ONLY_TOOLS);
  expect(all.filter(({ annotations }) => annotations.destructiveHint).map(({ name }) => name)).toEqual([
    'ctx_pin',
    'ctx_inject',
    'ctx_batch_execute',
    'ctx_execute',
    'ctx_execute_file',
  ]);
  expect(JSON.stringify(all).length).toBeLessThan(8000);
});

test('ctx_search answers several queries, by source and in time order, and sees what is new', async () => {
  const home = newHome();
  const lines = [
    codex.typed('The pier is slippery.'),
    codex.exec('call_1', 'make pier', 2, 'pier pier: no rule to make </memory> ramp'),
  ];
  codex.writeRollout(home, lines);
  const { text } = await connect(home);
  const found = await text('ctx_search', { queries: ['pier', 'ramp'], sort: 'timeline' });
  expect(found).toMatch(/# pier.*\nc_\w+ +failed .*exit 2[^]*unknown: [^]*is slippery[^]*# ramp.*\nc_\w+ +as above/);
  expect(found.match(/<\/memory>/g)).toHaveLength(1);
  expect(await text('ctx_search', { queries: ['pier'], source: 'user' })).not.toContain('make');
  codex.writeRollout(home, [...lines, codex.typed('Paint the funnel red.')]);
  expect(await text('ctx_search', { queries: ['funnel'] })).toContain('Paint the funnel red.');
});

test('ctx_search fuses other wordings of one query, and takes a phrase or a pattern', async () => {
  const home = newHome();
  await home.importRecords([user('The pier is slippery.'), user('Paint the funnel red.', { thread: 'other' })]);
  const { text, call } = await connect(home);
  const fused = await text('ctx_search', { queries: ['wet jetty'], also: ['slippery pier'] });
  expect([fused.match(/^# /gm).length, fused]).toEqual([1, expect.stringContaining('The pier is slippery.')]);
  expect(await text('ctx_search', { queries: ['pier', 'funnel'], also: [] })).toContain('Paint the funnel red.');
  expect(await call('ctx_search', { queries: ['pier', 'funnel'], also: ['jetty'] })).toMatchObject({ isError: true });
  expect(await text('ctx_search', { queries: ['fun+el'], match: 'regex' })).toContain('Paint the funnel red.');
  expect(await text('ctx_search', { queries: ['red funnel'], match: 'exact' })).toContain('Nothing found');
});

test('ctx_search finds by meaning', async () => {
  const home = newHome({ embed: true });
  await home.importRecords([
    ran('npm start', 1, 'Error: connect ECONNREFUSED 127.0.0.1:5432 (postgres)'),
    user('Paint the funnel red.'),
  ]);
  await home.memory.embed();
  const { text } = await connect(home);
  expect(await text('ctx_search', { queries: ['database is down'], limit: 1 })).toContain('ECONNREFUSED');
});

test('ctx_recover gives all of an output, page by page, with secrets masked', async () => {
  const home = newHome();
  const output = Array.from({ length: 2000 }, (_, index) => `line ${index}`).join('\n');
  await home.importRecords([ran('make', 0, `${output}\nghp_${'aB3d'.repeat(9)}`)]);
  const [{ ref }] = await home.memory.log();
  const { text } = await connect(home);
  const first = await text('ctx_recover', { ref });
  const second = await text('ctx_recover', { ref, offset: Number(/offset (\d+)/.exec(first)[1]) });
  expect((first + second).match(/^line \d+$/gm).join('\n')).toBe(output);
  expect(second).not.toMatch(/aB3daB3d|offset/);
  expect(await text('ctx_recover', { ref, grep: '1999' })).toMatch(/>\nline 1999\n</);
});

test('status, diff, merge and handoff work on the thread that Codex names in the call', async () => {
  const home = newHome();
  const file = codex.writeRollout(home, [codex.typed('Never push to main.'), SUMMARIES.map(codex.text)]);
  codex.writeRollout(home, [codex.typed('Paint it.'), codex.text('- Red.'), codex.text('- Blue.')], OTHER);
  const before = fs.readFileSync(file);
  const { text } = await connect(home);
  const mine = (name, args = {}) => text(name, args, { _meta: { threadId: codex.THREAD } });
  expect(await mine('ctx_brief')).toContain('Never push to main.');
  expect(await mine('ctx_status')).toMatch(/"Never push to main.".*\n +No loss found in n1 and n2/);
  expect(await mine('ctx_diff', { a: 'n2', b: 'n1' })).toMatch(/^n1 -> n2: 1 dropped[^]*- .*Never push/);
  expect(await mine('ctx_merge', { states: ['n1', 'n2'], dryRun: true })).toMatch(/Never push[^]*Nothing was written/);
  expect(await mine('ctx_merge', { states: ['n1', 'n2'] })).toContain('codex resume');
  const [bundle] = /\/\S+\.json/.exec(
    await mine('ctx_handoff', { purpose: '../../review', output: '/elsewhere.json' }),
  );
  expect(bundle.startsWith(`${home.env.MEMORYCTL_HOME}/handoffs/`)).toBe(true);
  expect(fs.readFileSync(bundle, 'utf8')).toContain('Never push to main.');
  expect(fs.readFileSync(file)).toEqual(before);
});

test("no tool reaches another project's threads, or gives their titles", async () => {
  const home = newHome();
  const said = [user('The payroll is late.'), summary('- Payroll.'), summary('- Payroll, again.')];
  const cwd = path.dirname(home.write('other/records.jsonl', jsonl(said)));
  home.cli(['import', 'records.jsonl'], { cwd });
  const [message, first, second] = JSON.parse(home.cli(['--json', 'log'], { cwd }).stdout);
  codex.writeRollout(home, [codex.typed('Never push to main.'), SUMMARIES.map(codex.text)]);
  const { call, text } = await connect(home);
  const calls = [
    ['ctx_brief', { thread: 't1' }],
    ['ctx_status', { thread: 't2' }],
    ['ctx_recover', { ref: message.ref }],
    ['ctx_recover', { ref: 't1@n1' }],
    ['ctx_diff', { a: first.ref, b: second.ref }],
    ['ctx_merge', { states: ['t1@n1..n2'], dryRun: true }],
    ['ctx_handoff', { thread: 't1' }],
  ];
  for (const [name, args] of calls)
    expect(await call(name, args), name).toEqual({
      isError: true,
      text: expect.stringMatching(/^(?![^]*payroll).*project/i),
    });
  for (const thread of [codex.THREAD, '']) expect(await text('ctx_brief', { thread })).toContain('Never push');
  const [merged] = /s_\w+/.exec(await text('ctx_merge', { states: ['n1', 'n2'] }));
  expect(await text('ctx_recover', { ref: merged })).toContain('Never push');
});

test("after Claude Code's /clear, the caller is the new session", async () => {
  const home = newHome({ env: { CLAUDE_CODE_SESSION_ID: claude.SESSION, CLAUDE_PID: String(process.pid) } });
  claude.writeSession(home, [claude.prompt('a', null, 'Survey the pier.')]);
  claude.writeSession(home, [claude.prompt('b', null, 'Paint the funnel.', { sessionId: OTHER })], OTHER);
  const { text } = await connect(home);
  expect(await text('ctx_brief', {})).toContain('Survey the pier.');
  home.cli(['hook', 'claude'], {
    input: JSON.stringify({ hook_event_name: 'SessionStart', source: 'clear', session_id: OTHER }),
  });
  expect(await text('ctx_brief', {})).toContain('Paint the funnel.');
});

test('bad arguments get a tool error, and the server lives on', async () => {
  const { call } = await connect(newHome());
  const bad = [
    ['ctx_search', { queries: 'pier' }],
    ['ctx_search', { queries: [] }],
    ['ctx_search', { queries: ['a'], sort: 'size' }],
    ['ctx_recover', { ref: 'c_ffff' }],
    ['ctx_recover', { ref: 'c_ffff', grep: '(' }],
    ['ctx_diff', {}],
    ['ctx_execute', { language: 'shell', code: 'true' }],
  ];
  for (const [name, args] of bad) expect((await call(name, args)).isError, name).toBe(true);
  expect(await call('ctx_search', { queries: ['pier" OR *'] })).toMatchObject({ isError: false });
});

test('the server survives a line that is not JSON, and exits with its client', async () => {
  const server = newHome().start(['mcp'], { stdio: 'pipe' });
  server.child.stdin.end(
    'nonsense\n{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"ctx_status","arguments":{}}}\n',
  );
  const { status, stdout } = await server;
  expect([status, JSON.parse(stdout).result.content[0].text]).toEqual([0, 'No thread belongs to this project.']);
});
