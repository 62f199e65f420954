import fs from 'node:fs';
import { expect, test } from 'vitest';
import { commandsIn, jsonl, newHome, textOf, userTexts } from '../support/home.js';
import { importOnlyThread } from '../support/only-thread.js';

const ID = 'c0b17000-0000-4000-8000-000000000001';
const FOLDER = `.copilot/session-state/${ID}`;

let count = 0;
function event(type, data, more) {
  count++;
  return { type, data, id: `e${count}`, timestamp: new Date(Date.UTC(2026, 0, 2, 3, 4, count)).toISOString(), ...more };
}
const said = (content, more) => event('user.message', { content, ...more });
const replied = (content) => event('assistant.message', { content, toolRequests: [] });
const called = (toolName, input, content, more) => [
  event('tool.execution_start', { toolCallId: 'call_0', toolName, arguments: input }),
  event('tool.execution_complete', { toolCallId: 'call_0', success: true, result: { content }, ...more }),
];
const compacted = (summaryContent) => event('session.compaction_complete', { success: true, summaryContent });

function save(home, events, version = 1) {
  const header = {
    type: 'session.start',
    data: { sessionId: ID, version, context: { cwd: home.cwd, branch: 'tides' } },
  };
  return home.write(`${FOLDER}/events.jsonl`, jsonl([header, ...events.flat()]));
}
const logOf = (home) => home.memory.log({ thread: ID });

test('a rewind, which cuts the file, undoes what was imported of those turns', async () => {
  const home = newHome();
  const kept = [said('one'), replied('1')];
  save(home, [kept, said('two'), replied('2'), compacted('- two'), said('three')]);
  expect(userTexts(await logOf(home))).toEqual(['one', 'two', 'three']);

  const file = save(home, kept);
  expect(await logOf(home)).toMatchObject([{ text: 'one' }, { text: '1' }]);
  const again = said('two again');
  fs.appendFileSync(file, jsonl([again, said('dropped')]));
  expect(userTexts(await logOf(home))).toEqual(['one', 'two again', 'dropped']);

  // The file has grown past its old size by the time it is read.
  save(home, [kept, again, said('a longer message, in place of the last')]);
  expect(userTexts(await logOf(home))).toEqual(['one', 'two again', 'a longer message, in place of the last']);
  expect(await home.memory.states({ thread: ID })).toEqual([]);
});

test('an older copy of a transcript, imported from elsewhere, undoes nothing', async () => {
  const home = newHome();
  const file = save(home, [said('one')]);
  const copy = home.write('copy.jsonl', fs.readFileSync(file));
  fs.appendFileSync(file, jsonl([said('two')]));
  await home.memory.import();
  await home.memory.import([copy]);
  expect(userTexts(await logOf(home))).toEqual(['one', 'two']);
});

test("only what a person typed is the user's", async () => {
  const home = newHome();
  save(home, [
    said('go', { transformedContent: '<current_datetime>now</current_datetime>\n\ngo\n\nA hook says hello.' }),
    said('The whole skill.', { source: 'skill-pdf' }),
    said('Keep going.', { isAutopilotContinuation: true }),
    said('From a peer.', { source: 'agent-7' }),
    event('session.task_complete', { summary: 'All done.' }),
  ]);
  const { records, notes, thread } = await importOnlyThread(home);
  expect([userTexts(records), notes]).toEqual([['go'], ['notice Keep going.', 'notice From a peer.']]);
  expect([records.at(-1).role, thread.branch]).toEqual(['assistant', 'tides']);
});

test('an exit code is recorded only where the host gave one, and a hook adds nothing to an output', async () => {
  const home = newHome();
  const hook = '\n\nTool "bash" succeeded. Additional guidance from postToolUse hooks:\nA brief.';
  const saved = `Output too large to read at once (1 MB). Saved to: ${home.write('private.txt', 'no')}\nPreview`;
  save(home, [
    called('bash', { command: 'hooked' }, `out\n<shellId: 0 completed with exit code 3>${hook}`),
    called('bash', { command: 'silent' }, 'out'),
    called('bash', { command: 'denied' }, '', { success: false, error: { message: 'Permission denied' } }),
    called('bash', { command: 'long' }, saved, { shellExecution: { exitCode: 0 } }),
    called('bash', { command: 'unread' }, '<command started in background with shellId: 1>'),
    called('bash', { command: 'slow' }, 'a\n<command with shellId: 2 is still running after 30 seconds.>'),
    event('system.notification', { kind: { type: 'shell_completed', shellId: '1', exitCode: 7 } }),
    called('read_bash', { shellId: '2' }, 'b\n<shellId: 2 completed with exit code 1>'),
    replied('Done.'),
  ]);
  const log = await logOf(home);
  const codes = { hooked: 3, silent: null, long: 0, unread: 7, slow: 1 };
  expect(commandsIn(log)).toEqual(Object.entries(codes));
  const outputs = await Promise.all(log.slice(0, -1).map(async ({ ref }) => textOf(await home.memory.recover(ref))));
  expect(outputs).toEqual(['out', 'out', saved, '', 'a\nb']);
});

test('work done while a summary is written is kept beside it, and a failed compaction is no state', async () => {
  const home = newHome();
  save(home, [
    said('go'),
    event('session.compaction_start', {}),
    event('session.compaction_complete', { success: false }),
    replied('Before.'),
    event('session.compaction_start', {}),
    replied('Meanwhile.'),
    compacted('<overview>Go.</overview>'),
  ]);
  const { records } = await importOnlyThread(home);
  expect(records.slice(2)).toMatchObject([{ text: 'Meanwhile.' }, { type: 'state', keptFrom: records[2].id }]);
});

test.each([
  { before: 2, after: 30, isLost: false },
  { before: 3, after: 16, isLost: false },
  { before: 3, after: 17, isLost: true },
  { before: 9, after: 15, isLost: false },
])(
  'a rule is lost only if it is not among the messages that the host repeats: %j',
  async ({ before, after, isLost }) => {
    const home = newHome();
    const rule = 'Never edit files in migrations/ by hand.';
    const chat = (length) => Array.from({ length }, () => said('Go on.'));
    save(home, [chat(before), said(rule), compacted(`- ${rule}`), chat(after), compacted('- Went on.')]);
    const { threads } = await home.memory.status({ thread: ID });
    expect(threads[0].breaks).toMatchObject(isLost ? [{ kind: 'drift' }] : []);
  },
);

test.each([
  ['name: Tide tables\nuser_named: true', 'Tide tables'],
  ["name: 'Dover: it''s late'\nuser_named: true", "Dover: it's late"],
  ['name: chosen by the host\nuser_named: false', 'go'],
])('the title is the name that the user gave (%#)', async (metadata, title) => {
  const home = newHome();
  save(home, [said('go')]);
  home.write(`${FOLDER}/workspace.yaml`, `id: ${ID}\n${metadata}\n`);
  expect(await home.memory.threads()).toMatchObject([{ title }]);
});

test('bad lines are skipped by number, and a newer format gets a warning', async () => {
  const home = newHome();
  fs.mkdirSync(`${home.root}/.copilot/session-state/empty`, { recursive: true });
  save(home, ['{"type":"user.mess', { type: 'user.message' }, event('user.message', {}), said('fine')], 2);
  expect((await home.memory.import()).skipped.map(({ line }) => line)).toEqual([2, 3, 4]);
  expect(userTexts(await logOf(home))).toEqual(['fine']);
  expect(home.warnings).toEqual([expect.stringContaining('format version 2')]);
});
