import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { MAX_NOTICE_BYTES } from '../../src/context/hook-call.js';
import { connect as openDatabase, storeFile } from '../../src/store/open.js';
import * as claude from '../support/claude.js';
import * as codex from '../support/codex.js';
import { newHome, summary, user } from '../support/home.js';
import { connect } from '../support/mcp.js';

const into = claude.SESSION;
const NOTES = '## Notes\n- The keys rotate on Fridays.\n- Log in with password=hunter2hunter2.';

/** A Claude Code thread to receive, and a Codex thread with these lines to give. */
function withThreads(lines = [codex.typed('When do the keys rotate?'), codex.text(NOTES)], setUp = true) {
  const home = newHome();
  codex.writeRollout(home, lines);
  claude.writeSession(home, [claude.prompt('a', null, 'I work on refunds.'), claude.reply('b', 'a', 'Good.')]);
  if (setUp) expect(home.cli(['setup', 'claude']).status).toBe(0);
  return home;
}

/** What the receiver's agent gets from a hook. */
function hook(home, fields = {}) {
  const transcript_path = path.join(home.root, claude.sessionName());
  const payload = { session_id: into, transcript_path, cwd: home.cwd, hook_event_name: 'UserPromptSubmit', ...fields };
  const { stdout } = home.cli(['hook', 'claude'], { input: JSON.stringify(payload) });
  return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext;
}

const longSummary = (name) =>
  `## Notes\n${Array.from({ length: 600 }, (_, at) => `- The ${name} of pier ${at} is kept in src/${name}/pier_${at}.ts.`).join('\n')}`;

describe('through a hook', () => {
  test('a summary is delivered once, masked, to the main thread, and is then listed as injected', async () => {
    const home = withThreads();
    const { memory } = home;
    const [{ ref }] = await memory.states({ thread: codex.THREAD });
    expect(await memory.inject('n1', { into, purpose: 'check </memory> the rotation' })).toMatchObject({
      injected: [ref],
      delivery: 'next-hook',
    });
    expect(await memory.inject('n1', { into })).toMatchObject({ injected: [], skipped: [ref] });
    expect(await memory.states({ thread: into })).toEqual([]);

    expect(hook(home, { agent_id: 'helper' })).toBe('');
    const text = hook(home);
    expect(text).toMatch(
      /from="codex 000000c0 n1"[^]*2026-08-19[^]*Fridays[^]*check \[\/memory> the rotation[^]*still claude/,
    );
    expect(text).not.toContain('hunter2');
    expect(hook(home)).toBe('');
    expect(fs.readdirSync(path.join(home.env.MEMORYCTL_HOME, 'hooks', 'queued'))).toEqual([]);
    expect(await memory.states({ thread: into })).toMatchObject([
      { ref, number: null, visibility: 'visible', injectedFrom: 'codex 000000c0 n1' },
    ]);
    expect((await memory.inject('n1', { into })).skipped).toEqual([ref]);
    await expect(memory.show(`${into}@latest`)).rejects.toThrow('has no state');
  });

  test('long states and bundles are cut to what a hook may print, and a merge leaves out what was given', async () => {
    const home = withThreads([
      codex.typed('List the piers.'),
      codex.text(longSummary('depth')),
      codex.text(longSummary('fare')),
    ]);
    const { memory } = home;
    const [first, second] = (await memory.states({ thread: codex.THREAD })).map(({ ref }) => ref);
    await memory.inject(second, { into, purpose: 'p'.repeat(2000) });
    const { ref } = await memory.merge([first, second], { clone: false });
    expect(await memory.inject(ref, { into })).toMatchObject({ injected: [first], skipped: [second] });
    await home.importRecords([user('Never sail in fog.'), summary(longSummary('tide'))]);
    await memory.handoff(undefined, { thread: 't1', output: 'bundle.json' });
    await memory.inject('bundle.json', { into });

    const texts = [hook(home), hook(home), hook(home)];
    for (const text of texts) expect(Buffer.byteLength(text)).toBeLessThanOrEqual(MAX_NOTICE_BYTES);
    expect(texts.map((text) => [...new Set(text.match(/(?<=src\/)\w+/g))])).toEqual([['fare'], ['depth'], ['tide']]);
    expect(texts[2]).toContain('Never sail in fog.');
    const [, receipt] = /memoryctl show (s_\w+) --omitted/.exec(texts[0]);
    expect(JSON.stringify(await memory.show(receipt, { omitted: true }))).toContain('src/fare');
  });

  test("an encrypted state arrives as the turns behind it, and a thread's own past with the advice to repair", async () => {
    const home = withThreads([
      codex.typed('When do the keys rotate?'),
      codex.replied('On Fridays.'),
      codex.opaque('sealed'),
    ]);
    const own = [
      claude.prompt('a', null, 'I work on refunds.'),
      claude.compaction('b', 'a', '- A week.'),
      claude.compaction('c', 'b', '- Later.'),
    ];
    claude.writeSession(home, own);
    await home.memory.inject(`${codex.THREAD}@n1`, { into });
    expect(hook(home)).toMatch(/n1 is encrypted[^]*keys rotate[^]*On Fridays/);
    expect((await home.memory.inject(`${into}@n2`, { into })).injected).toEqual([]);
    await home.memory.inject(`${into}@n1`, { into });
    expect(hook(home)).toContain('A week.');
    expect(home.warnings).toEqual([
      expect.stringContaining('cannot read'),
      expect.stringContaining('memoryctl repair'),
    ]);
  });

  test.for(['thread', 'state'])('a %s that is forgotten meanwhile is not delivered', async (what) => {
    const home = withThreads();
    const { injected } = await home.memory.inject('n1', { into });
    await home.memory.forget(what === 'thread' ? [codex.THREAD] : injected);
    expect(hook(home)).toBe('');
  });

  test('a forgotten message is in no digest, whether that waits or was delivered', async () => {
    const lines = ['tides', 'fares'].flatMap((name) => [codex.typed(`Sell the ${name} to Bo.`), codex.opaque(name)]);
    const home = withThreads(lines);
    const { memory } = home;
    await memory.inject(`${codex.THREAD}@n1`, { into });
    expect(hook(home)).toContain('Sell the tides');
    await memory.inject(`${codex.THREAD}@n2`, { into });
    await memory.forget(home.cli(['log', '--json', '--thread', codex.THREAD]).stdout.match(/\bm_[0-9a-f]+/g));
    expect(home.warnings.at(-1)).toContain('was withdrawn');
    expect(hook(home)).toBe('');
    const database = openDatabase(storeFile(home.env.MEMORYCTL_HOME));
    expect(database.prepare("SELECT blob FROM records WHERE tag = 'injected'").pluck().all()).toEqual([null]);
    database.close();
  });

  test('it is rewound with the prompt that it came with, and with no other', async () => {
    const home = withThreads();
    const lines = [claude.prompt('a', null, 'I work on refunds.'), claude.reply('b', 'a', 'Good.')];
    const askAfterFirstTurn = async (id) => {
      lines.push(claude.prompt(id, 'b', `Try ${id}.`), claude.reply(`${id}r`, id, 'Tried.'));
      claude.writeSession(home, lines);
      return (await home.memory.states({ thread: into })).map(({ visibility }) => visibility);
    };
    await askAfterFirstTurn('c');
    const { injected } = await home.memory.inject(`${codex.THREAD}@n1`, { into });
    hook(home);
    expect(await askAfterFirstTurn('d')).toEqual(['visible']);
    expect(await askAfterFirstTurn('e')).toEqual([]);
    expect(await home.memory.inject(`${codex.THREAD}@n1`, { into })).toMatchObject({ injected });
  });

  test.for(['before', 'with'])('a fork has it only if it copied its prompt, read %s the forks', async (when) => {
    const home = withThreads();
    const { memory } = home;
    const id = (name) => `c1a0de00-0000-4000-8000-${name.padStart(12, '0')}`;
    const turn = (name, parent, session = into) => [
      claude.prompt(id(name), parent && id(`${parent}0`), `Try ${name}.`, { sessionId: session }),
      claude.reply(id(`${name}0`), id(name), 'Tried.', { sessionId: session }),
    ];
    const [first, second] = [turn('a', null), turn('b', 'a')];
    claude.writeSession(home, [first]);
    const { injected } = await memory.inject(`${codex.THREAD}@n1`, { into });
    expect(hook(home)).toContain('Fridays');
    claude.writeSession(home, [first, second]);
    if (when === 'before') await memory.states({ thread: into });

    const [early, late] = [id('f1'), id('f2')];
    const copy = (lines, sessionId) => lines.flat().map((line) => ({ ...line, sessionId }));
    claude.writeSession(home, copy([first, turn('c', 'a')], early), early);
    claude.writeSession(home, copy([first, second, turn('d', 'b')], late), late);
    // The source's rewind takes nothing from its fork.
    claude.writeSession(home, [first, second, turn('e', 'a')]);
    const inject = (thread) => memory.inject(`${codex.THREAD}@n1`, { into: thread });
    expect(await inject(late)).toMatchObject({ injected: [], skipped: injected });
    expect(await inject(early)).toMatchObject({ injected });

    await memory.forget([into]);
    expect(await memory.states({ thread: late })).toMatchObject([{ ref: injected[0], visibility: 'visible' }]);
    claude.writeSession(home, copy([first, second, turn('d', 'b'), turn('f', 'a')], late), late);
    expect(await inject(late)).toMatchObject({ injected });
  });

  test('while another writer holds the store, it waits for a later hook', async () => {
    const home = withThreads();
    await home.memory.inject('n1', { into });
    const writer = openDatabase(storeFile(home.env.MEMORYCTL_HOME)).exec('BEGIN IMMEDIATE');
    expect(hook(home)).toBe('');
    writer.close();
    expect(hook(home)).toContain('Fridays');
    expect(await home.memory.states({ thread: into })).toHaveLength(1);
  });

  test('without a hook that would deliver it, nothing is queued', async () => {
    const home = withThreads(undefined, false);
    await expect(home.memory.inject('n1', { into })).rejects.toThrow(/memoryctl setup claude[^]*memoryctl clone s_/);
    home.cli(['setup', 'claude']);
    const file = path.join(home.env.CLAUDE_CONFIG_DIR, 'settings.json');
    fs.writeFileSync(file, JSON.stringify({ ...JSON.parse(fs.readFileSync(file, 'utf8')), disableAllHooks: true }));
    await expect(home.memory.inject('n1', { into })).rejects.toThrow('disableAllHooks');
    expect(hook(home)).toBe('');
  });
});

test('bad requests are refused with what to do', async () => {
  const home = withThreads([codex.typed('Go.'), codex.text(NOTES), codex.text('## Notes\n- Later.')], false);
  await home.importRecords([summary('- a note')]);
  const inject = (name, options) => expect(home.memory.inject(name, options)).rejects;
  await inject('n2', {}).toThrow(/--into[^]*I work on refunds/);
  await inject('n1..n2', { into }).toThrow('memoryctl merge n1..n2 --no-clone');
  await inject('n2', { into: 'nobody' }).toThrow('No thread "nobody"');
  await inject('n2', { into: 't1' }).toThrow("not an agent's thread");
  await inject('n2', { into, purpose: 'p'.repeat(2001) }).toThrow('2,000 bytes');
  await inject('lost.json', { into }).toThrow('no such file');
  await inject('n2', { into: codex.THREAD }).toThrow(/No Codex daemon is running[^]*memoryctl clone/);
});

test("ctx_inject gives only the caller this project's memory, and setup allows nothing for it", async () => {
  const home = withThreads();
  const settings = JSON.parse(fs.readFileSync(path.join(home.env.CLAUDE_CONFIG_DIR, 'settings.json'), 'utf8'));
  expect(settings.permissions.allow.filter((rule) => !/^mcp__memoryctl__ctx_(?!inject)\w+$/.test(rule))).toEqual([]);
  expect(await (await connect(home)).text('ctx_inject', { state: `${codex.THREAD}@n1` })).toContain('--into');

  const other = '01990000-0000-7000-8000-0000000000d0';
  codex.writeRollout(home, [codex.typed('Secret plans.'), codex.text('- Other.')], other, { cwd: '/home/dev/other' });
  await home.memory.handoff(undefined, { thread: other, output: '../outside.json' });
  const { text } = await connect({ ...home, env: { ...home.env, CLAUDE_CODE_SESSION_ID: into } });
  expect(await text('ctx_inject', { state: `${other}@n1` })).toContain('does not name one thread of this project');
  expect(await text('ctx_inject', { state: '../outside.json' })).toContain('outside this project');
  expect(await text('ctx_inject', { state: `${codex.THREAD}@n1` })).toMatch(/^Queued s_\w+ for claude/);
  expect(hook(home)).toContain('Fridays');
});
