import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { frame } from '../../src/core/frame.js';
import { prompt, SESSION, tool, writeSession } from '../support/claude.js';
import { call, cell, event, item, typed, writeRollout } from '../support/codex.js';
import { HOST_HOMES, jsonl, newHome, textOf, userTexts } from '../support/home.js';
import { importOnlyThread } from '../support/only-thread.js';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const PAGE = `Spring tides follow the syzygy by two days.\nexport GH_TOKEN=${TOKEN}`;
const URL = { url: 'https://example.test/almanac' };
const AT = '2026-01-02T03:04:05.000Z';
const ID = 'aaaaaaaa-0000-4000-8000-000000000001';

/** Each writes a thread with a request and one call of a tool. */
const WRITERS = {
  claude: (home, name, result) => writeSession(home, [prompt('u', null, 'go'), tool('t', 'u', name, URL, result)]),
  codex(home, name, result) {
    const [, namespace, short] = /^(.*)__(.+)$/.exec(name);
    const [asked, answered] = call('c1', short, URL, result);
    writeRollout(home, [typed('go'), { ...asked, payload: { ...asked.payload, namespace } }, answered]);
  },
  pi(home, name, text) {
    const entries = [
      { role: 'user', content: 'go' },
      { role: 'assistant', content: [{ type: 'toolCall', id: 'c1', name, arguments: URL }] },
      { role: 'toolResult', toolCallId: 'c1', isError: false, content: [{ type: 'text', text }] },
    ].map((message, at) => ({
      type: 'message',
      id: `e${at}`,
      parentId: at ? `e${at - 1}` : null,
      timestamp: AT,
      message,
    }));
    const header = { type: 'session', version: 3, id: ID, timestamp: AT, cwd: home.cwd };
    home.write(`.pi/agent/sessions/--work--/2026-01-02T03-04-05-000Z_${ID}.jsonl`, jsonl([header, ...entries]));
  },
  opencode(home, name, output) {
    const db = new Database(path.join(home.place('opencode').root, HOST_HOMES.opencode, 'opencode.db'));
    db.exec('PRAGMA foreign_keys = OFF; DELETE FROM part; DELETE FROM message; DELETE FROM session');
    db.prepare(
      `INSERT INTO session (id, project_id, slug, directory, title, version, time_created, time_updated)
       VALUES ('ses_1', 'p', 's', ?, 'Test', '1.19.5', 1, 1)`,
    ).run(home.cwd);
    const used = { type: 'tool', tool: name, callID: 'c1', state: { status: 'completed', input: URL, output } };
    for (const [at, role, part] of [
      [1, 'user', { type: 'text', text: 'go' }],
      [2, 'assistant', used],
    ] as const) {
      const [id, info] = [`msg_${at}`, JSON.stringify({ role, time: { completed: 1 } })];
      db.prepare("INSERT INTO message VALUES (?, 'ses_1', ?, ?, ?)").run(id, at, at, info);
      db.prepare("INSERT INTO part VALUES (?, ?, 'ses_1', ?, ?, ?)").run(`prt_${at}`, id, at, at, JSON.stringify(part));
    }
    db.close();
  },
  gemini(home, name, output) {
    const result = [{ functionResponse: { id: 'c1', response: { output } } }];
    const toolCalls = [{ id: 'c1', name, args: URL, status: 'success', result }];
    home.write('.gemini/tmp/work/.project_root', home.cwd);
    home.write(
      '.gemini/tmp/work/chats/session-2026-01-02T03-04-aaaaaaaa.jsonl',
      jsonl([
        { sessionId: ID, projectHash: 'f1', kind: 'main' },
        { id: 'a', timestamp: AT, type: 'user', content: [{ text: 'go' }] },
        { $set: { lastUpdated: AT } },
        { id: 'b', timestamp: AT, type: 'gemini', content: '', model: 'gemini-2.5-pro', toolCalls },
        { $set: { lastUpdated: AT } },
      ]),
    );
  },
};

const search = async (home, words) => (await home.memory.recall(words)).results;

test.each([
  ['claude', 'WebFetch'],
  ['claude', 'ReadMcpResourceTool'],
  ['codex', 'web__run'],
  ['pi', 'fetch_content'],
  ['opencode', 'webfetch'],
  ['gemini', 'web_fetch'],
  ['gemini', 'read_mcp_resource'],
])("%s: what %s gave is found and shown as a tool's text, masked, and can be forgotten", async (host, name) => {
  const home = newHome();
  WRITERS[host](home, name, PAGE);
  const hits = await search(home, 'syzygy');
  expect(hits).toMatchObject([{ kind: 'tool', host, text: expect.stringContaining('by two days') }]);
  expect(await search(home, 'almanac')).toMatchObject([{ ref: hits[0].ref }]);
  const shown = JSON.stringify(await home.memory.show(hits[0].ref));
  expect([shown.includes('syzygy'), shown.includes(TOKEN)]).toEqual([true, false]);
  expect(userTexts(await home.memory.log({ thread: hits[0].thread }))).toEqual(['go']);

  expect(home.cli(['forget', hits[0].ref, '--yes']).status).toBe(0);
  await home.memory.import();
  expect(await search(home, 'syzygy')).toEqual([]);
});

test.each([
  ['claude', 'mcp__plugin_memoryctl_memoryctl__ctx_search', PAGE],
  ['codex', 'mcp__memoryctl__ctx_search', PAGE],
  ['opencode', 'memoryctl_ctx_search', PAGE],
  ['gemini', 'mcp_memoryctl_ctx_search', PAGE],
  ['pi', 'mcp', frame('pi 1234', PAGE)],
])("%s: memoryctl's own result from %s is not searched", async (host, name, result) => {
  const home = newHome();
  WRITERS[host](home, name, result);
  expect((await importOnlyThread(home)).notes).toHaveLength(1);
  expect(await search(home, 'syzygy')).toEqual([]);
});

test("Codex's other ways to the outside are read", async () => {
  const home = newHome();
  const mcp = (id, result) =>
    event('item_completed', { item: { type: 'McpToolCall', id, server: 's', tool: id, result } });
  writeRollout(home, [
    typed('go'),
    item('web_search_call', { action: { type: 'search', query: 'neap', queries: ['neap', 'perigee'] } }),
    cell('c1', 'text(await tools.web__run({search_query: [{q: "moon"}]}))', ['apogee']),
    call('c2', 'read_mcp_resource', { server: 's' }, JSON.stringify({ contents: [{ text: 'slack\nwater' }] })),
    event('dynamic_tool_call_response', { call_id: 'c3', tool: 'chart', content_items: [{ text: 'fathom' }] }),
    mcp('c4', { content: [], structuredContent: { wind: 'squall' } }),
    mcp('c5', { content: [{ type: 'resource', resource: { text: 'estuary' } }] }),
  ]);
  for (const word of ['perigee', 'apogee', 'water', 'fathom', 'squall', 'estuary'])
    expect(await search(home, word), word).toMatchObject([{ kind: 'tool' }]);
});

test.each([
  (file) => `<persisted-output>\nOutput too large (60KB). Full output saved to: ${file}\n\nPreview (first 2KB):\n[`,
  (file) =>
    `Error: result (99,000 characters) exceeds maximum allowed tokens. Output has been saved to ${file}.\nFormat:`,
])('a long result is read from its side file, and replaces the notice that a store has (%#)', async (notice) => {
  const home = newHome();
  const file = path.join(home.root, 'claude/projects/-work', SESSION, 'tool-results/long.json');
  const transcript = WRITERS.claude(home, 'mcp__docs__read', notice(file));
  const [{ ref }] = await search(home, 'almanac');

  const whole = `${'filler\n'.repeat(99)}${PAGE}`;
  home.write(file, JSON.stringify([{ type: 'text', text: whole }]));
  const readAgain = async () => {
    const db = new Database(path.join(home.env.MEMORYCTL_HOME, 'memory.db'));
    db.exec('DELETE FROM transcripts').close();
    await home.memory.import([transcript]);
    expect(await search(home, 'syzygy')).toMatchObject([{ ref }]);
    expect(textOf(await home.memory.recover(ref))).toBe(whole);
  };
  await readAgain();
  fs.rmSync(file);
  await readAgain();
});
