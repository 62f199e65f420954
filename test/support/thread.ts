import * as claude from './claude.js';

/** A Claude Code session that is written as its steps are told, with the hooks that its host would call. */
export function newThread(home, id = claude.SESSION, fields = {}) {
  const lines = [];
  let last = null;
  let made = 0;
  const add = (build) => {
    const uuid = `${id.slice(-4)}-${++made}`;
    lines.push(...[build(uuid, last)].flat().map((line) => ({ ...line, sessionId: id, ...fields })));
    last = uuid;
    claude.writeSession(home, lines, id);
    return thread;
  };
  const hook = (hook_event_name, more) => {
    const input = JSON.stringify({ session_id: id, cwd: home.cwd, hook_event_name, ...more });
    const { stdout, stderr } = home.cli(['hook', 'claude'], { input });
    if (stderr) throw new Error(stderr);
    return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext;
  };
  const thread = {
    id,
    user: (text, more) => add((uuid, parent) => claude.prompt(uuid, parent, text, more)),
    agent: (text) => add((uuid, parent) => claude.reply(uuid, parent, text)),
    tool: (name, input, result = 'ok', more = {}) =>
      add((uuid, parent) => claude.tool(uuid, parent, name, input, result, more)),
    run: (command, output = '', code = 0) =>
      code === 0
        ? thread.tool('Bash', { command }, output, { toolUseResult: { stdout: output, stderr: '' } })
        : thread.tool('Bash', { command }, `Exit code ${code}\n${output}`, { error: true }),
    edit: (file) => thread.tool('Edit', { file_path: `${home.cwd}/${file}`, old_string: 'x', new_string: 'y' }),
    read: (file) => thread.tool('Read', { file_path: `${home.cwd}/${file}` }),
    commit: (hash, subject) => thread.run(`git commit -am "${subject}"`, `[main ${hash}] ${subject}`),
    todo: (steps) =>
      thread.tool('TodoWrite', { todos: Object.entries(steps).map(([content, status]) => ({ content, status })) }),
    compact: (summary) => add((uuid, parent) => claude.compaction(uuid, parent, summary)),
    /** What the hooks add before the summary is saved, and after. */
    compactWithHooks(summary) {
      const first = hook('SessionStart', { source: 'compact' });
      thread.compact(summary);
      return [first, hook('UserPromptSubmit', { prompt: 'Go on.' })];
    },
    brief: (options) => home.memory.brief({ thread: id, ...options }),
  };
  return thread;
}
