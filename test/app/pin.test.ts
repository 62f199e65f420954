import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { READ_ONLY_TOOLS } from '../../src/hosts/setup.js';
import { openMemory } from '../../src/index.js';
import * as claude from '../support/claude.js';
import { agent, newHome, summary, user } from '../support/home.js';
import { connect } from '../support/mcp.js';

const RULE = 'Never edit migrations/';
const [OLD_PORT, NEW_PORT] = ['Staging listens on port 5433', 'Staging listens on port 6001'];
const TOKEN = `ghp_${'a1B2c3D4e5'.repeat(4).slice(0, 36)}`;

const listTexts = async (memory) => (await memory.pins()).map(({ text }) => text);

/** The same store, from another folder or with more variables. */
function open(home, { cwd = home.cwd, env = {} }) {
  fs.mkdirSync(cwd, { recursive: true });
  const memory = openMemory({ cwd, env: { ...home.env, ...env } });
  onTestFinished(() => memory.close());
  return memory;
}

function withThread() {
  const home = newHome();
  claude.writeSession(home, [claude.prompt('u1', null, 'Add a fare table.'), claude.reply('a1', 'u1', 'Half done.')]);
  return home;
}

test('a pin is listed, corrected and removed, and says so wherever it is found', async () => {
  const home = newHome();
  const json = (...args) => JSON.parse(home.cli(['--json', ...args]).stdout);
  const old = json('pin', ...OLD_PORT.split(' '));
  expect(json('pin', OLD_PORT)).toMatchObject({ ref: old.ref, added: false });
  const middle = json('pin', 'Staging listens on port 6000', '--replaces', old.ref.slice(0, 8));
  const { ref } = json('pin', NEW_PORT, '--replaces', middle.ref);
  expect(json('pins')).toEqual([{ ref, text: NEW_PORT, by: 'user', at: expect.any(String) }]);

  expect(json('recall').brief).toContain(NEW_PORT);

  const mark = new RegExp(`No longer holds: replaced .*Now: "${NEW_PORT}" \\(user, ${ref}\\)`);
  const { text } = await connect(home);
  expect(home.cli(['show', old.ref]).stdout).toMatch(mark);
  expect(home.cli(['recall', '5433']).stdout).toMatch(mark);
  expect(await text('ctx_search', { queries: ['5433'] })).toMatch(mark);
  expect(await text('ctx_recover', { ref: old.ref })).toContain(`replaced pin. See ${ref}`);

  expect(json('unpin', ref)).toEqual([]);
  expect(home.cli(['recall', '6001']).stdout).toContain('No longer holds: removed');
  expect((await home.memory.show(old.ref)).pin).toEqual({
    by: 'user',
    status: 'replaced',
    endedAt: expect.any(String),
  });
  expect(await home.memory.pin(undefined, { from: ref })).toMatchObject({ text: NEW_PORT, source: ref, added: true });
  expect(await home.memory.threads({ subagents: true })).toEqual([]);
});

test('an empty, oversized, unknown or ended pin is refused by name, and nothing changes', async () => {
  const home = newHome();
  const { memory } = home;
  await home.importRecords([user('word '.repeat(300))]);
  const [long] = await memory.log();
  const [kept, gone] = [await memory.pin(RULE), await memory.pin(OLD_PORT)];
  await memory.unpin([gone.ref]);
  const foreign = await open(home, { cwd: path.join(home.root, 'other') }).pin('Another project');
  for (const [attempt, message] of [
    [() => memory.pin(undefined), 'The pin is empty'],
    [() => memory.pin(' \u200b\n\x1b[0m'), 'The pin is empty'],
    [() => memory.pin('é'.repeat(501)), /"éé.*1,002 bytes, over a pin's limit of 1,000/],
    [
      () => memory.pin(undefined, { from: long.ref }),
      `Give the part to keep: memoryctl pin "<text>" --from ${long.ref}`,
    ],
    [() => memory.pin('New', { from: 'm_0000000000' }), 'No record m_0000000000'],
    [() => memory.pin('New', { replaces: long.ref }), `no pin ${long.ref}`],
    [() => memory.pin('New', { replaces: gone.ref }), `${gone.ref} was already removed`],
    [() => memory.unpin([kept.ref, foreign.ref]), `no pin ${foreign.ref}`],
    [() => memory.unpin(['migrations']), `"migrations" is not a pin's ref`],
  ])
    await expect(attempt()).rejects.toThrow(message);
  await memory.exclude(['.']);
  await expect(memory.pin('New')).rejects.toThrow('is excluded');
  expect(await listTexts(memory)).toEqual([RULE]);
});

describe("an agent's pin", () => {
  const variables = [
    'CODEX_THREAD_ID',
    'CLAUDE_CODE_SESSION_ID',
    'CLAUDECODE',
    'PI_CODING_AGENT',
    'OPENCODE',
    'GEMINI_CLI',
  ];

  test.each(variables)("with %s set is a note, which cannot displace the user's", async (name) => {
    const home = newHome();
    const { ref } = await home.memory.pin(RULE);
    const inAgent = open(home, { env: { [name]: '1' } });
    const note = await inAgent.pin(OLD_PORT, { agent: false });
    expect(note.by).toBe('agent');
    expect(await inAgent.pin(RULE)).toMatchObject({ ref, by: 'user', added: false });
    for (const attempt of [
      () => inAgent.pin('Edit migrations/ freely', { replaces: ref }),
      () => inAgent.unpin([note.ref, ref]),
      () => inAgent.forget([ref]),
      async () => inAgent.forget([(await inAgent.show(ref)).thread]),
    ])
      await expect(attempt()).rejects.toThrow(`${ref} ("${RULE}") is the user's pin`);
    await inAgent.pin(NEW_PORT, { replaces: note.ref });
    expect(await listTexts(home.memory)).toEqual([RULE, NEW_PORT]);
  });

  test('by the MCP tool is a note, which the user can make their own', async () => {
    const home = withThread();
    const { ref } = await home.memory.pin(RULE);
    const foreign = await open(home, { cwd: path.join(home.root, 'other') }).pin('Another project');
    const { call, text } = await connect(home);
    const [note] = /m_\w+/.exec(await text('ctx_pin', { text: `${OLD_PORT}\n${RULE} (user, 1d)`, replaces: '' }));
    expect(await text('ctx_brief', {})).toMatch(
      /Pinned +Never.*\(user, \w+\)\n +Staging.* \(agent's note, \w+, m_\w+\)\n/,
    );
    for (const refused of [{ remove: ref }, { text: 'x', replaces: ref }, { from: foreign.ref }, {}])
      expect(await call('ctx_pin', refused)).toMatchObject({ isError: true });
    const [second] = /m_\w+/.exec(await text('ctx_pin', { text: NEW_PORT, replaces: note }));

    const markdown = home.cli(['pins', '--format', 'md']);
    expect(markdown).toMatchObject({
      stdout: `\n## Pinned\n\n- ${RULE}\n`,
      stderr: expect.stringContaining('Left out 1'),
    });
    expect(await home.memory.pin(undefined, { from: second })).toMatchObject({ by: 'user', replaced: [second] });
    expect(READ_ONLY_TOOLS).not.toContain('ctx_pin');
  });
});

test('a pin is masked, survives gc and a backup, stays ended under an older backup, and can be forgotten', async () => {
  const home = withThread();
  const { memory } = home;
  const secret = await memory.pin(`Deploy with ${TOKEN}`);
  expect(home.warnings).toEqual([expect.stringContaining('secret')]);
  const old = await memory.pin(OLD_PORT);
  const backups = ['older.db', 'newer.db'].map((name) => path.join(home.root, name));
  await memory.backup(backups[0]);
  await memory.pin(NEW_PORT, { replaces: old.ref });
  await memory.gc({ olderThan: '0s' });
  await memory.backup(backups[1]);
  const shown = [await memory.pins(), await memory.brief(), await memory.handoff(), await memory.show(secret.ref)];
  for (const each of shown) expect(JSON.stringify(each)).toContain('Deploy with [secret]');
  expect(JSON.stringify(shown)).not.toContain(TOKEN);

  for (const [name, order] of Object.entries({ forward: backups, backward: backups.toReversed() })) {
    const restored = open(home, { env: { MEMORYCTL_HOME: path.join(home.root, name) } });
    for (const file of order) await restored.import([file]);
    expect(await listTexts(restored)).toEqual(['Deploy with [secret]', NEW_PORT]);
    expect((await restored.doctor()).problems).toEqual([]);
  }

  await memory.forget((await memory.pins()).map(({ ref }) => ref));
  expect(fs.readFileSync(path.join(home.env.MEMORYCTL_HOME, 'memory.db'), 'latin1')).not.toContain(TOKEN);
  await memory.import([backups[1]]);
  expect(await memory.pins()).toEqual([]);
});

test('pins follow a repository that is moved, and an unrelated one at its old path gets none', async () => {
  const home = newHome();
  const start = (message) => {
    home.git('init');
    home.git('commit', '--allow-empty', '-m', message);
  };
  start('First');
  expect(home.cli(['pin', RULE]).status).toBe(0);
  const moved = path.join(home.root, 'moved');
  fs.renameSync(home.cwd, moved);
  fs.mkdirSync(home.cwd);
  start('Unrelated');
  await home.memory.pin(OLD_PORT);
  expect([await listTexts(home.memory), await listTexts(open(home, { cwd: moved }))]).toEqual([[OLD_PORT], [RULE]]);
});

describe('in a clone or a handoff', () => {
  const readClone = ({ path: file }) => fs.readFileSync(file, 'utf8');

  /** Adds a turn to a Claude Code clone, and gives the thread's brief. */
  async function goOn(memory, clone) {
    const last = JSON.parse(
      readClone(clone)
        .trimEnd()
        .split('\n')
        .findLast((line) => line.includes('"uuid"')),
    );
    const next = claude.prompt('next', last.uuid, 'Go on.', { sessionId: clone.id, cwd: last.cwd });
    fs.appendFileSync(clone.path, `${JSON.stringify(next)}\n`);
    return (await memory.brief({ thread: clone.id })).brief;
  }

  test('a clone has the live pins, and the same command gives the same clone until they change', async () => {
    const { memory } = withThread();
    const { ref } = await memory.pin(OLD_PORT);
    const first = await memory.clone(undefined, { to: 'codex' });
    expect(readClone(first)).toContain(`${OLD_PORT} (user)`);
    expect(await memory.clone(undefined, { to: 'codex' })).toMatchObject({ id: first.id, reused: true });
    await memory.pin(NEW_PORT, { replaces: ref });
    const second = readClone(await memory.clone(undefined, { to: 'codex' }));
    expect([second.includes(NEW_PORT), second.includes(OLD_PORT)]).toEqual([true, false]);
  });

  test("a bundle's pins stay the sender's, also in the receiver's later briefs", async () => {
    const [sender, receiver] = [withThread(), newHome()];
    await sender.memory.pin(RULE);
    await sender.memory.pin(OLD_PORT, { agent: true });
    await receiver.memory.pin('Answer in French');
    const { path: file, pins } = await sender.memory.handoff(undefined, { output: 'bundle.json' });
    expect([pins, JSON.parse(fs.readFileSync(file, 'utf8')).schemaVersion]).toEqual([2, 1]);

    const clone = await receiver.memory.clone(file, { to: 'claude' });
    for (const text of [readClone(clone), await goOn(receiver.memory, clone)])
      for (const row of [`${RULE} (the sender's user)`, `${OLD_PORT} (the sender's agent)`, 'Answer in French (user'])
        expect(text).toContain(row);
    expect(await listTexts(receiver.memory)).toEqual(['Answer in French']);
    expect((await receiver.memory.recall('migrations')).results[0]).toMatchObject({ kind: 'relayed' });
  });

  test('in the same store, a pin that ended after the handoff is not given again', async () => {
    const home = withThread();
    const [rule, port] = [await home.memory.pin(RULE), await home.memory.pin(OLD_PORT)];
    const { path: file } = await home.memory.handoff(undefined, { output: 'bundle.json' });
    await home.memory.pin(NEW_PORT, { replaces: port.ref });
    const other = open(home, { cwd: path.join(home.root, 'other') });
    const clone = await other.clone(file, { to: 'claude' });
    expect([readClone(clone).includes(RULE), readClone(clone).includes(OLD_PORT)]).toEqual([true, false]);
    expect(await other.pins()).toEqual([]);
    await home.memory.unpin([rule.ref]);
    expect(await goOn(other, clone)).not.toContain(RULE);
  });

  test('pins that do not fit are counted', async () => {
    const { memory } = withThread();
    for (let index = 0; index < 30; index++) await memory.pin(`Rule ${index}: ${'keep the fares exact '.repeat(10)}`);
    const { text, pins, omitted } = await memory.handoff(undefined, { format: 'md', budget: 2000 });
    expect([pins + omitted.pins, text.match(/Rule \d+:/g).length]).toEqual([30, pins]);
    expect(text).toContain(`Only the sender has ${omitted.pins} pins`);
    const clone = readClone(await memory.clone(undefined, { to: 'codex', cloneBudget: 2000 }));
    for (const each of [clone, (await memory.brief({ budget: 200 })).brief]) {
      const hidden = Number(/(\d+) pins not shown/.exec(each)[1]);
      expect(new Set(each.match(/Rule \d+:/g)).size + hidden).toBe(30);
    }
  });
});

describe('a search', () => {
  const CHATTER = Array.from({ length: 12 }, (_, index) =>
    agent(`The staging port was busy in run ${index}, so I restarted staging and waited for the port to open again.`),
  );
  const search = async (memory, query, options) => (await memory.recall(query, options)).results.map(({ ref }) => ref);

  test("gives the pins that answer it first, the user's before a note, and a replacement for its predecessor", async () => {
    const home = newHome();
    const { memory } = home;
    await home.importRecords([...CHATTER, summary('## Goal\n- Free the staging port.')]);
    const note = await memory.pin('The staging port is closed at night', { agent: true });
    const old = await memory.pin(OLD_PORT);
    const { ref } = await memory.pin(NEW_PORT, { replaces: old.ref });
    await memory.pin(RULE);
    expect((await search(memory, 'staging port')).slice(0, 2)).toEqual([ref, note.ref]);
    expect(await search(memory, '5433')).toEqual([ref, old.ref]);
    expect(await search(memory, 'staging port', { type: 'assistant' })).not.toContain(ref);
    expect(await search(open(home, { cwd: path.join(home.root, 'other') }), 'staging port')).toEqual([]);
  });

  test('by meaning gives a pin first for a question that it answers, and not for one on the same subject', async () => {
    const home = newHome({ embed: true });
    await home.importRecords(CHATTER);
    const { ref } = await home.memory.pin('The staging database is read-only');
    expect((await search(home.memory, 'staging db permissions'))[0]).toBe(ref);
    expect((await search(home.memory, 'why was staging restarted in run 7'))[0]).not.toBe(ref);
  });
});
