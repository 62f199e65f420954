import type { RecordEvent } from '../../core/events.js';
import { str } from '../../core/json.js';
import type { CommandRecord } from '../../core/records.js';
import { pushBounded } from '../lines.js';
import { commandEvent, type Identity } from '../notes.js';
import { readSavedOutput } from './files.js';
import type { Call, ToolResult, Session } from './session.js';

const MAX_BACKGROUND_JOBS = 32;
const TRUNCATED = /\.\.\. \[\d+ (?:characters|lines) truncated\] \.\.\./;

export function readBash(session: Session, call: Call, identity: Identity, outcome: ToolResult): RecordEvent {
  const { text, isError, details } = outcome;
  const command = str(call.input.command) ?? '';
  const base: CommandRecord = { type: 'command', ...identity, command, cwd: call.cwd, exitCode: null };
  if (isError) {
    const [header = '', code] = /^(?:Error: )?Exit code (\d+)\n?/.exec(text) ?? [];
    const status = code === undefined ? { failed: true } : { exitCode: Number(code) };
    const record = { ...base, ...status, cutByHost: TRUNCATED.test(text) || undefined };
    return commandEvent(record, text.slice(header.length));
  }
  const task =
    str(details.backgroundTaskId) ??
    /^Command (?:running in|did not [^\n]{0,80} the) background (?:with |\()ID: (\w+)/.exec(text)?.[1];
  if (task !== undefined) {
    const record = { ...base, running: true };
    const output = str(details.stdout) ?? '';
    pushBounded(session.background, MAX_BACKGROUND_JOBS, {
      task,
      record,
      output,
      outputFile: str(details.backgroundOutputPath),
    });
    return commandEvent(record, output);
  }
  // `returnCodeInterpretation` marks an exit code of 1 that Claude Code treats as success, as from grep or diff.
  const exitCode = details.interrupted === true ? null : details.returnCodeInterpretation ? 1 : 0;
  const { output, cut } = readOutput(session, outcome);
  return commandEvent({ ...base, exitCode, cutByHost: cut || undefined }, output);
}

function readOutput(session: Session, { text, details }: ToolResult): { output: string; cut: boolean } {
  const saved = str(details.persistedOutputPath) ?? /^<persisted-output>\n[^\n]*saved to: ([^\n]+)/.exec(text)?.[1];
  if (saved !== undefined) {
    const whole = readSavedOutput(session.file, saved);
    return { output: whole ?? str(details.stdout) ?? text, cut: whole === undefined };
  }
  return { output: text === '(Bash completed with no output)' ? '' : text, cut: TRUNCATED.test(text) };
}
