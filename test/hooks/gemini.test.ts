import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { CLI, jsonl, newHome } from '../support/home.js';

const ID = 'aaaaaaaa-0000-4000-8000-000000000001';
const RULE = 'Never edit the timetable by hand.';
const message = (id, type, text, more) => ({
  id,
  timestamp: '2026-01-02T03:04:05Z',
  type,
  content: [{ text }],
  ...more,
});
const TICK = { $set: { lastUpdated: '2026-01-02T03:04:05Z' } };
const turn = (id, text) => [
  message(id, 'user', text),
  TICK,
  message(`r${id}`, 'gemini', 'Done.', { model: 'm' }),
  TICK,
];
const compaction = (id) => [
  message(id, 'user', `<state_snapshot>\n<overall_goal>Survey pier ${id}.</overall_goal>\n</state_snapshot>`),
  message(`r${id}`, 'gemini', 'Got it. Thanks for the additional context!'),
  { $patch: { removeIds: [] } },
];

function startChat() {
  const home = newHome();
  home.write('.gemini/tmp/work/.project_root', home.cwd);
  const header = { sessionId: ID, projectHash: 'f1', kind: 'main' };
  const file = home.write('.gemini/tmp/work/chats/session-aaaaaaaa.jsonl', jsonl([header]));
  /** Gives the context that the hook adds, or an empty string. */
  const hook = (hook_event_name, fields = {}) =>
    new Promise((resolve, reject) => {
      const answer = (error, stdout, stderr) =>
        error || stderr
          ? reject(error ?? new Error(stderr))
          : resolve(stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext);
      const payload = { session_id: ID, transcript_path: file, cwd: home.cwd, hook_event_name, ...fields };
      execFile(process.execPath, [CLI, 'hook', 'gemini'], { env: home.env }, answer).stdin.end(JSON.stringify(payload));
    });
  return { home, hook, add: (lines) => fs.appendFileSync(file, jsonl(lines)) };
}

test('each summary gets one brief, also if hooks run at once, and a quoted tag gets none', async () => {
  const { hook, add } = startChat();
  add(turn('a', `${RULE} And what is <state_snapshot>?`));
  expect(await hook('BeforeAgent')).toBe('');
  add(compaction('b'));
  const answers = await Promise.all([1, 2, 3].map(() => hook('AfterTool')));
  expect(answers.filter(Boolean)).toEqual([expect.stringContaining(RULE)]);
  add(turn('c', 'I asked about <state_snapshot>.'));
  expect(await hook('BeforeAgent')).toBe('');
  add(compaction('d'));
  expect(await hook('BeforeAgent')).toContain(RULE);
});

test('the brief waits for a hook whose context reaches the agent that compacted', async () => {
  const { home, hook, add } = startChat();
  add([...turn('a', RULE), ...compaction('b')]);
  expect(await hook('AfterAgent')).toBe('');
  expect(await hook('AfterTool', { tool_response: { error: { message: 'No such file.' } } })).toBe('');
  home.write(`.gemini/tmp/work/chats/${ID}/helper.jsonl`, '');
  expect(await hook('AfterTool', { tool_name: 'read_file' })).toBe('');
  expect(await hook('AfterTool', { tool_name: 'invoke_agent' })).toContain(RULE);
});

test('the project brief comes with the first prompt only', async () => {
  const { home, hook, add } = startChat();
  home.cli(['pin', RULE]);
  expect(await hook('SessionStart', { source: 'startup' })).toBe('');
  expect(await hook('BeforeAgent')).toContain(RULE);
  add(turn('a', 'Survey the pier.'));
  expect(await hook('BeforeAgent')).toBe('');
});
