import type { ImportEvent, RecordEvent } from '../../core/events.js';
import { int, obj, str, type Json } from '../../core/json.js';
import type { CommandRecord } from '../../core/records.js';
import { pushBounded, takeFirst, type Events } from '../lines.js';
import { commandEvent, textNote, type Identity } from '../notes.js';
import { readSavedOutput, readTaskOutput } from './files.js';
import type { Background, Call, Session, ToolResult } from './session.js';
import { readTag } from './user-text.js';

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
    const outputFile = str(details.backgroundOutputPath);
    pushBounded(session.background, MAX_BACKGROUND_JOBS, { task, record, output, outputFile });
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

/** A `<task-notification>` ends a background command, or brings a background subagent's report. */
export function* readNotification(session: Session, text: string, identity: Identity): Events {
  for (const notice of text.split(/(?<=<\/task-notification>)/)) {
    const job = session.background.find((each) => each.task === readTag(notice, 'task-id'));
    const report = readTag(notice, 'result');
    if (job) {
      const code = /exit code (\d+)\)?$/.exec(readTag(notice, 'summary') ?? '')?.[1];
      job.output = readTaskOutput(job.outputFile, job.task) ?? job.output;
      yield finish(session, job, code === undefined ? null : Number(code));
    } else if (report?.trim()) yield textNote(identity, 'report', report);
  }
}

/** The result of BashOutput (what is new) or TaskOutput (all so far, or a background subagent's report). */
export function* readPoll(session: Session, identity: Identity, input: Json, details: Json): Events {
  const job = session.background.find((each) => each.task === (input.bash_id ?? input.task_id));
  const task = obj(details.task ?? details);
  const report = task.status === 'completed' ? str(task.result) : undefined;
  if (!job && report?.trim()) yield textNote(identity, 'report', report);
  if (!job) return;
  job.output = str(task.output) ?? [job.output, str(task.stdout), str(task.stderr)].filter(Boolean).join('\n');
  if (task.status === 'running') yield commandEvent(job.record, job.output);
  else if (task.status !== undefined) yield finish(session, job, int(task.exitCode) ?? null);
}

function finish(session: Session, job: Background, exitCode: number | null): ImportEvent {
  takeFirst(session.background, (each) => each === job);
  return commandEvent({ ...job.record, exitCode, running: undefined }, job.output);
}
