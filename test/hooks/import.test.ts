import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openContext } from '../../src/context/context.js';
import { requireHost } from '../../src/hosts/index.js';
import { importInForeground } from '../../src/import/background.js';
import { keepImporting } from '../../src/mcp/importing.js';
import { connect as connectStore } from '../../src/store/open.js';
import * as claude from '../support/claude.js';
import * as codex from '../support/codex.js';
import { jsonl, newHome } from '../support/home.js';
import { connect } from '../support/mcp.js';
import { storeFile } from '../support/store.js';
import { storedTexts } from '../support/stored.js';

const PATIENTLY = { timeout: 30_000 };
const IN_BACKGROUND = { env: { MEMORYCTL_EMBED: '' } };
const OTHER_SESSION = '22222222-2222-4222-8222-222222222222';

function fire(home, event, fields = {}, flags = []) {
  const transcript_path = path.join(home.root, claude.sessionName());
  const payload = { session_id: claude.SESSION, transcript_path, cwd: home.cwd, hook_event_name: event, ...fields };
  const result = home.cli(['hook', 'claude', ...flags], { input: JSON.stringify(payload) });
  expect(result).toMatchObject({ status: 0, stdout: '', stderr: '' });
}

function writeOtherProject(home, text) {
  const line = { ...claude.prompt('z', null, text), sessionId: OTHER_SESSION, cwd: home.env.TMPDIR };
  home.write(`claude/projects/-other/${OTHER_SESSION}.jsonl`, jsonl([line]));
}

test.each([
  ['Stop', {}],
  ['SessionEnd', {}],
  // Setups of the first releases have only these.
  ['SessionStart', { source: 'startup' }],
  ['UserPromptSubmit', {}],
])('%s stores the thread, its subagents and the threads of other projects', async (event, fields) => {
  const home = newHome(IN_BACKGROUND);
  claude.writeSession(home, [claude.prompt('a', null, 'We chose kafka.')]);
  const task = { ...claude.prompt('s', null, 'Compare brokers.'), isSidechain: true, agentId: 'a1234567890abcdef' };
  home.write(claude.sessionName().replace('.jsonl', '/subagents/agent-a1234567890abcdef.jsonl'), jsonl([task]));
  writeOtherProject(home, 'Elsewhere.');
  codex.writeRollout(home, [codex.typed('Codex is not set up.')]);
  fire(home, event, fields);
  await expect
    .poll(() => storedTexts(home).sort(), PATIENTLY)
    .toEqual(['Compare brokers.', 'Elsewhere.', 'We chose kafka.']);
});

test('the end of a turn does not wait for a locked store, and the import follows', async () => {
  const home = newHome(IN_BACKGROUND);
  await home.memory.threads();
  const writer = connectStore(storeFile(home)).exec('BEGIN IMMEDIATE');
  onTestFinished(() => void writer.close());
  claude.writeSession(home, [claude.prompt('a', null, 'We chose kafka.')]);
  fire(home, 'Stop');
  expect(storedTexts(home)).toEqual([]);
  writer.exec('ROLLBACK');
  await expect.poll(() => storedTexts(home), PATIENTLY).toEqual(['We chose kafka.']);
});

test('an excluded project stays out, and the store can be named by an argument', async () => {
  const home = newHome(IN_BACKGROUND);
  await home.memory.exclude([home.cwd]);
  claude.writeSession(home, [{ ...claude.prompt('a', null, 'A secret project.'), cwd: home.cwd }]);
  writeOtherProject(home, 'Elsewhere.');
  const env = { ...home.env, MEMORYCTL_HOME: path.join(home.root, 'wrong') };
  fire({ ...home, cli: (args, options) => home.cli(args, { ...options, env }) }, 'Stop', {}, [
    `--env=MEMORYCTL_HOME=${home.env.MEMORYCTL_HOME}`,
  ]);
  await expect.poll(() => storedTexts(home), PATIENTLY).toEqual(['Elsewhere.']);
  expect(fs.existsSync(env.MEMORYCTL_HOME)).toBe(false);
});

test('a line that the import skips is left for doctor to mention', async () => {
  const home = newHome(IN_BACKGROUND);
  claude.writeSession(home, [
    claude.prompt('a', null, 'One.'),
    '{"type": "user", "mess',
    claude.prompt('b', 'a', 'Two.'),
  ]);
  fire(home, 'Stop');
  await expect
    .poll(async () => JSON.stringify((await home.memory.doctor()).notes), PATIENTLY)
    .toContain('skipped 1 line');
});

test('an MCP server that is never called imports at its start and after its end', async () => {
  const home = newHome(IN_BACKGROUND);
  home.cli(['setup', 'codex']);
  const lines = [codex.typed('An earlier turn.')];
  codex.writeRollout(home, lines);
  const { client } = await connect(home);
  await expect.poll(() => storedTexts(home), PATIENTLY).toEqual(['An earlier turn.']);
  codex.writeRollout(home, [...lines, codex.typed('The last turn.')]);
  await client.close();
  await expect.poll(() => storedTexts(home), PATIENTLY).toEqual(['An earlier turn.', 'The last turn.']);
});

test('a running MCP server has a transcript that changed imported within a minute', async () => {
  const home = newHome(IN_BACKGROUND);
  home.cli(['setup', 'codex']);
  const lines = [codex.typed('An earlier turn.')];
  codex.writeRollout(home, lines);
  vi.useFakeTimers({ toFake: ['setInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  keepImporting(openContext(home));
  await expect.poll(() => storedTexts(home), PATIENTLY).toHaveLength(1);
  codex.writeRollout(home, [...lines, codex.typed('A later turn.')]);
  vi.advanceTimersByTime(60_000);
  await expect.poll(() => storedTexts(home), PATIENTLY).toHaveLength(2);
});

describe('with background work off', () => {
  test.each([
    ['Stop', {}, []],
    ['UserPromptSubmit', {}, []],
    ['SessionEnd', {}, ['Elsewhere.']],
    ['SessionStart', { source: 'resume' }, ['Elsewhere.']],
  ])('%s has stored the thread when it returns, and starts no process', (event, fields, others) => {
    const home = newHome();
    const starts = path.join(home.root, 'starts');
    const counter = home.write('count.cjs', `require('fs').appendFileSync(${JSON.stringify(starts)}, 'x');`);
    home.env.NODE_OPTIONS = `--require ${JSON.stringify(counter)}`;
    claude.writeSession(home, [claude.prompt('a', null, 'We chose kafka.')]);
    const task = { ...claude.prompt('s', null, 'Compare brokers.'), isSidechain: true, agentId: 'a1234567890abcdef' };
    home.write(claude.sessionName().replace('.jsonl', '/subagents/agent-a1234567890abcdef.jsonl'), jsonl([task]));
    writeOtherProject(home, 'Elsewhere.');
    fire(home, event, fields);
    expect(storedTexts(home).sort()).toEqual(['Compare brokers.', ...others, 'We chose kafka.']);
    expect(fs.readFileSync(starts, 'utf8')).toBe('x');
  });

  test('a transcript that trips its reader keeps no other out, and doctor names it', async () => {
    const home = newHome();
    claude.writeSession(home, [claude.prompt('a', null, 'We chose kafka.')]);
    writeOtherProject(home, 'Elsewhere.');
    const host = requireHost('claude');
    const { read } = host;
    const spy = vi.spyOn(host, 'read').mockImplementation((transcript, cursor) => {
      if (transcript.id === claude.SESSION) throw new TypeError('an unforeseen line');
      return read(transcript, cursor);
    });
    onTestFinished(() => spy.mockRestore());
    const place = { home: home.env.MEMORYCTL_HOME, cwd: home.cwd, env: home.env };
    importInForeground(place, { thread: { host: 'claude', id: claude.SESSION } }, { catchUp: true });
    expect(storedTexts(home)).toEqual(['Elsewhere.']);
    expect(JSON.stringify((await home.memory.doctor()).problems)).toContain(`${claude.SESSION}.jsonl: an unforeseen`);
  });

  test('a locked store is no fault, and the next session makes up for it', async () => {
    const home = newHome();
    await home.memory.threads();
    const writer = connectStore(storeFile(home)).exec('BEGIN IMMEDIATE');
    onTestFinished(() => void writer.close());
    claude.writeSession(home, [claude.prompt('a', null, 'We chose kafka.')]);
    fire(home, 'Stop');
    writer.exec('ROLLBACK');
    fire(home, 'SessionEnd', { session_id: OTHER_SESSION, transcript_path: undefined });
    expect(storedTexts(home)).toEqual(['We chose kafka.']);
    expect((await home.memory.doctor()).problems).toEqual([]);
  });

  test('the MCP server imports at its start, and before it exits', async () => {
    const home = newHome();
    home.cli(['setup', 'codex']);
    const lines = [codex.typed('An earlier turn.')];
    codex.writeRollout(home, lines);
    const { client } = await connect(home);
    await expect.poll(() => storedTexts(home), PATIENTLY).toEqual(['An earlier turn.']);
    codex.writeRollout(home, [...lines, codex.typed('The last turn.')]);
    await client.close();
    expect(storedTexts(home)).toEqual(['An earlier turn.', 'The last turn.']);
  });
});
