import { expect, test } from 'vitest';
import * as claude from '../support/claude.js';
import * as codex from '../support/codex.js';
import { jsonl } from '../support/home.js';
import { WindowsUser } from './user.mjs';

const RULE = 'Never edit the timetable by hand.';

/** Runs `setup`, and gives the hook that it wrote for the start of a session. */
function setUp(user, host, settings) {
  user.json(['setup', host]);
  return JSON.parse(user.read(settings)).hooks.SessionStart[0].hooks[0];
}

/** What a host gives its hook after a compaction. It has no variable that names the store. */
const afterCompaction = (user, session_id, transcript_path) => ({
  input: JSON.stringify({
    hook_event_name: 'SessionStart',
    source: 'compact',
    cwd: user.project,
    session_id,
    transcript_path,
  }),
  env: { MEMORYCTL_HOME: undefined },
});

const contextIn = ({ stdout }) => JSON.parse(stdout).hookSpecificOutput.additionalContext;

test("Claude Code's hook, started with no shell as setup wrote it, gives the brief", () => {
  const user = new WindowsUser();
  const { command, args } = setUp(user, 'claude', '.claude\\settings.json');
  const lines = [claude.prompt('a', null, RULE), claude.reply('b', 'a', 'Noted.')];
  const transcript = user.write(`.${claude.sessionName()}`, claude.sessionText({ cwd: user.project }, lines));
  expect(contextIn(user.spawn(command, args, afterCompaction(user, claude.SESSION, transcript)))).toContain(RULE);
  expect(user.json(['doctor'])).toMatchObject({ ok: true, problems: [] });
});

test("Codex's hook, started by cmd.exe as setup wrote it, gives the brief", () => {
  const user = new WindowsUser();
  const { commandWindows } = setUp(user, 'codex', '.codex\\hooks.json');
  const lines = [codex.meta(user.project), codex.typed(RULE), codex.opaque('c2VhbGVk')];
  const transcript = user.write(`.${codex.rolloutName()}`, jsonl(lines));
  expect(contextIn(user.typeIntoCmd(commandWindows, afterCompaction(user, codex.THREAD, transcript)))).toContain(RULE);
});
