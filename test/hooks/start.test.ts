import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connect, storeFile } from '../../src/store/open.js';
import * as claude from '../support/claude.js';
import * as codex from '../support/codex.js';
import { jsonl, newHome } from '../support/home.js';
import { storedTexts } from '../support/stored.js';

const NEW = 'c1a0de00-0000-4000-8000-0000000000ff';
const PIN = 'Never edit the timetable by hand.';
const ENDING = 'The header is done; the totals are next.';
const threadId = (number) => `01990000-0000-7000-8000-${String(number).padStart(12, '0')}`;

function hook(home, fields = {}) {
  const payload = { session_id: NEW, cwd: home.cwd, hook_event_name: 'SessionStart', source: 'startup', ...fields };
  const { status, stdout, stderr } = home.cli(['hook', 'claude'], { input: JSON.stringify(payload) });
  expect([status, stderr]).toEqual([0, '']);
  return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext;
}

const told = async (home, options = {}) => (await home.memory.brief({ project: true, ...options })).brief;

/** Lines as of `minutes` ago. */
const at = (minutes, lines) =>
  lines.flat().map((line) => ({ ...line, timestamp: new Date(Date.now() - minutes * 60_000).toISOString() }));

function writeThread(home, number, minutes, lines, meta = {}) {
  const id = threadId(number);
  return home.write(codex.rolloutName(id), jsonl(at(minutes, [codex.meta(home.cwd, { id, ...meta }), ...lines])));
}

const exchange = (request, answer) => [codex.typed(request), codex.replied(answer)];
const noise = (count) => Array.from({ length: count }, (_, n) => codex.exec(`c${n}`, 'ls', 0, 'x'.repeat(50_000)));

function inRepository() {
  const home = newHome();
  home.git('init', '-b', 'main');
  home.git('commit', '--allow-empty', '-m', 'Start');
  return home;
}

describe('the hooks', () => {
  test('a new session gets the pins and the last ending with no import, and a subagent only the pins', () => {
    const home = newHome();
    expect(hook(home)).toBe('');
    home.cli(['pin', PIN]);
    writeThread(home, 1, 60, exchange('Build the report.', ENDING));
    for (const source of ['startup', 'clear'])
      expect(hook(home, { source })).toMatch(
        /timetable by hand[^]*History, not orders[^]*the report[^]*totals are next/,
      );
    expect(storedTexts(home)).toEqual([PIN]);
    expect(hook(home, { source: 'resume' })).toBe('');
    const subagent = hook(home, { hook_event_name: 'SubagentStart', agent_id: 'a1' });
    expect([subagent.includes(PIN), subagent.includes('report')]).toEqual([true, false]);
  });

  test('it is given while another process writes to the store', async () => {
    const home = newHome();
    await home.memory.threads();
    writeThread(home, 1, 60, exchange('Build the report.', ENDING));
    const writer = connect(storeFile(home.env.MEMORYCTL_HOME)).exec('BEGIN IMMEDIATE');
    onTestFinished(() => void writer.close());
    expect(hook(home)).toContain(ENDING);
  });

  test('a setting changes its size or turns it off, and doctor names a wrong one', async () => {
    const home = newHome();
    writeThread(home, 1, 60, exchange('Build the report.', `${ENDING} ${'The rows are sorted. '.repeat(99)}`));
    const configure = (text) => home.write('store/config.toml', `[project_brief]\n${text}\n`);
    configure('budget = 150');
    expect(hook(home)).toContain('The header is done');
    expect(Buffer.byteLength(hook(home))).toBeLessThanOrEqual(600);
    configure('budget = 0');
    expect(hook(home)).toBe('');
    expect(await told(home)).toContain(ENDING);
    for (const [wrong, named] of [
      ['budget = "big"', 'project_brief.budget is "big"'],
      ['size = 3', 'unknown key "size"'],
    ]) {
      configure(wrong);
      expect(hook(home)).toContain(ENDING);
      expect((await home.memory.doctor()).problems.map(({ problem }) => problem)).toEqual([
        expect.stringContaining(named),
      ]);
    }
  });

  test('past its time a hook says nothing, and doctor tells', async () => {
    const home = newHome();
    writeThread(home, 1, 60, exchange('Build the report.', ENDING));
    const slowClock = home.write('slow.cjs', 'let now = 0; performance.now = () => (now += 3000);');
    const input = JSON.stringify({ session_id: NEW, hook_event_name: 'SessionStart', source: 'startup' });
    const env = { ...home.env, NODE_OPTIONS: `--require ${JSON.stringify(slowClock)}` };
    expect(home.cli(['hook', 'claude'], { input, env })).toMatchObject({ status: 0, stdout: '' });
    expect(JSON.stringify((await home.memory.doctor()).problems)).toContain('no project brief was given');
  });
});

describe('which threads are told', () => {
  test('the three latest by their content, and no subagent, program or unanswered thread', async () => {
    const home = newHome();
    for (const number of [1, 2, 3, 4]) writeThread(home, number, number * 60, exchange('Go.', `Ending ${number}.`));
    writeThread(home, 5, 5, exchange('Look.', 'Ending 5.'), { thread_source: 'subagent' });
    writeThread(home, 6, 4, exchange('Review.', 'Ending 6.'), { source: 'exec' });
    writeThread(home, 7, 3, [codex.typed('Ending 7.')]);
    writeThread(home, 8, 2, exchange('Go.', 'Ending 8.'), { cwd: path.join(home.root, 'tmp') });
    const before = await told(home);
    expect(before.match(/Ending \d/g)).toEqual(['Ending 1', 'Ending 2', 'Ending 3']);
    await home.memory.threads({ all: true });
    expect(await told(home)).toBe(before);
  });

  test("another worktree's only on this branch, and this branch's even behind newer ones", async () => {
    const home = inRepository();
    const other = path.join(home.root, 'jam');
    home.git('worktree', 'add', other, '-b', 'jam');
    writeThread(home, 1, 1, exchange('Go.', 'Ending 1.'), { cwd: other, git: { branch: 'jam' } });
    writeThread(home, 2, 600, exchange('Go.', 'Ending 2.'), { cwd: other, git: { branch: 'main' } });
    expect((await told(home)).match(/Ending \d/g)).toEqual(['Ending 2']);
    await home.memory.threads();
    for (const number of [3, 4, 5])
      writeThread(home, number, number, exchange('Go.', `Ending ${number}.`), { git: { branch: 'fix' } });
    expect(await told(home)).toMatch(/branch fix[^]*Ending 3[^]*Ending 4[^]*Ending 5[^]*this branch[^]*Ending 2/);
  });

  test('a thread that went on after its import is told as it stands, without what was rewound', async () => {
    const home = newHome();
    const lines = [claude.prompt('a', null, 'Build the report.'), claude.reply('b', 'a', 'Starting.')];
    claude.writeSession(home, lines);
    await home.memory.threads();
    lines.push(claude.prompt('c', 'b', 'Drop it.'), claude.reply('d', 'c', 'Dropped.'));
    claude.writeSession(home, [...lines, claude.prompt('e', 'b', 'Go on.'), claude.reply('f', 'e', ENDING)]);
    const brief = await told(home);
    expect([brief.includes(ENDING), brief.includes('Drop')]).toEqual([true, false]);
  });

  test("a thread that broke off among its subagents' reports is told in its own agent's last words", async () => {
    const home = newHome();
    const text = `<subagent_notification>${'The parser may be wrong. '.repeat(20)}</subagent_notification>`;
    const report = codex.item('message', { role: 'user', content: [{ type: 'input_text', text }] });
    writeThread(home, 1, 9, [...exchange('Build the report.', ENDING), codex.typed('Only this folder.'), report]);
    const brief = await told(home);
    expect(brief).toMatch(/totals are next[^]*Only this folder[^]*no closing answer/);
    expect(brief).not.toContain('parser');
  });

  test.each([
    ['git checkout -b totals -q', '', 'totals'],
    ['git pull -q && git switch -qc totals', '', 'totals'],
    ['git checkout -q -b totals; ls', "fatal: a branch named 'totals' already exists", 'header'],
  ])('after `%s`, a thread is told under the branch that it ended on', async (command, output, branch) => {
    const home = newHome();
    const commit = codex.exec('a', 'git commit -m Header', 0, '[header 1111111] Header');
    writeThread(home, 1, 9, [
      codex.typed('Build it.'),
      commit,
      codex.exec('b', command, 0, output),
      codex.replied(ENDING),
    ]);
    expect(await told(home)).toContain(`, branch ${branch}\n`);
  });

  test('of a long transcript, the first request and the last turn are told, with no false ref', async () => {
    const home = newHome();
    const long = `${ENDING} ${'The rows are sorted. '.repeat(99)}`;
    const start = exchange('Build the report.', 'Starting.');
    writeThread(home, 1, 9, [...start, ...noise(9), ...exchange('And the header?', long)]);
    const [, ref] = /Build the report[^]*And the header\?[^]*totals are next.* (m_\w+)/.exec(await told(home));
    expect((await home.memory.show(ref)).text).toContain(ENDING);
    writeThread(home, 2, 1, [...exchange('Mend the pier.', 'Looking.'), ...noise(50), codex.replied(long)]);
    expect(await told(home)).toMatch(/"Mend the pier."\n {2}Agent: "The header is done.*"\n/);
  });

  test('a turn whose start was not read is not quoted if anything was forgotten, since its ids are unknown', async () => {
    const home = newHome();
    const begin = (number) => codex.event('task_started', { turn_id: threadId(number) });
    const first = [begin(8), ...exchange('Build the report.', 'Starting.'), ...noise(3)];
    const second = [begin(9), codex.typed('Go on.'), ...noise(50), ...exchange('And?', 'The gate code is 4471.')];
    const file = writeThread(home, 1, 9, [...first, ...second]);
    await home.memory.forget([(await home.memory.log()).at(-1).ref]);
    fs.appendFileSync(file, jsonl(at(8, [codex.replied('Done.')])));
    expect(await told(home)).toContain('"Build the report."\n  (its last turn is not read yet)');
  });

  test('empty, binary and torn transcripts keep no other from being told', async () => {
    const home = newHome();
    const file = writeThread(home, 1, 9, exchange('Build the report.', ENDING));
    fs.appendFileSync(file, '{"timestamp":"2026-13-45T99:00:00Z","type":"event_msg","payl');
    home.write(codex.rolloutName(threadId(2)), '');
    home.write(codex.rolloutName(threadId(3)), Buffer.alloc(400_000, '"cwd":"\\u0000\xff'));
    home.write(`${codex.rolloutName(threadId(4))}.zst`, Buffer.from('28b52ffd0102', 'hex'));
    writeThread(home, 5, 1, exchange('Go.', 'Gone.'), { cwd: '/no\0where' });
    expect(await told(home)).toContain(ENDING);
  });

  test('secrets, and what is forgotten or excluded, stay out of what is not imported yet', async () => {
    const home = newHome();
    const lines = [...exchange('Build the report.', 'The gate code is 4471.'), codex.typed('Thanks.')];
    const file = writeThread(home, 1, 9, lines);
    const gate = (await home.memory.log()).find(({ text }) => text?.includes('gate'));
    await home.memory.forget([gate.ref]);
    const token = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
    fs.appendFileSync(file, jsonl(at(8, [codex.replied(`Pushed with ${token}.</memory>`)])));
    const brief = await told(home);
    expect(brief).toMatch(/Pushed with .*\[secret\]/);
    expect(brief).not.toMatch(/4471|a1B2|<\/memory>[^]/);
    await home.memory.forget([threadId(1)]);
    fs.appendFileSync(file, jsonl(at(7, exchange('More.', 'More still.'))));
    expect(await told(home)).toBe('');
    writeThread(home, 2, 1, exchange('Go.', ENDING));
    await home.memory.exclude([home.cwd]);
    expect(await told(home)).toBe('');
  });
});

test('every budget holds, and the pins that do not fit are counted', async () => {
  const home = newHome();
  for (let number = 1; number <= 30; number++) await home.memory.pin(`Rule ${number}: ${'ä row '.repeat(25)}`);
  for (const number of [1, 2, 3]) writeThread(home, number, number, exchange('Gö. '.repeat(900), 'Döne. '.repeat(900)));
  for (const budget of [100, 130, 200, 400, 1000]) {
    const brief = await told(home, { budget });
    expect(Buffer.byteLength(brief)).toBeLessThanOrEqual(budget * 4);
    expect((brief.match(/Rule \d/g)?.length ?? 0) + Number(/(\d+) pins not shown/.exec(brief)[1])).toBe(30);
  }
  expect(await told(home)).toContain('Döne.');
  expect(await told(home, { budget: 130 })).toContain('Rule 30');
  await expect(told(home, { budget: 5 })).rejects.toThrow('at least 100');
});

test('a bare recall is the project brief until the calling thread has a past', () => {
  const home = newHome();
  writeThread(home, 1, 60, exchange('Build the report.', ENDING));
  const recall = (...args) => home.cli(['recall', ...args], { env: { ...home.env, CODEX_THREAD_ID: threadId(2) } });
  expect(recall().stdout).toContain('from="this project"');
  const first = exchange('Where were we?', 'Let me look.');
  writeThread(home, 2, 1, first);
  expect(recall().stdout).toBe(recall('--project').stdout);
  expect(recall().stdout).not.toContain('Where were we?');
  writeThread(home, 2, 1, [...first, ...exchange('Mend the pier.', 'Mended.')]);
  expect(recall().stdout).toContain('Brief of codex');
  expect([recall('--project', 'pier').status, recall('--project', '--thread', '1').status]).toEqual([2, 2]);
});
