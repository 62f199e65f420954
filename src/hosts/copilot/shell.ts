import type { RecordEvent } from '../../core/events.js';
import { int, str, type Json } from '../../core/json.js';
import type { CommandRecord } from '../../core/records.js';
import { pushBounded, takeFirst, type Events } from '../lines.js';
import { commandEvent } from '../notes.js';
import { readFullOutput } from './files.js';
import type { Background, Session } from './session.js';

const MAX_BACKGROUND_JOBS = 32;
/** The last line of a shell tool's result says how the command stands. */
const STATUS = /(?:^|\n)<((?:shellId: |exited with |command )[^\n]*)>$/;
const SAVED = /^Output too large to read at once [^\n]*?Saved to: ([^\n]+)/;

/** What a shell tool answered. */
export interface ShellResult {
  output: string;
  cutByHost?: true;
  /** Undefined if the result does not say. */
  exitCode?: number;
  /** The shell's id, if the command goes on in it. */
  runningIn?: string;
}

export function parseShellResult(text: string, recordedCode: unknown): ShellResult {
  const ending = STATUS.exec(text);
  const [status, shown] = [ending?.[1] ?? '', text.slice(0, ending?.index)];
  const code = /with exit code (-?\d+)$/.exec(status)?.[1];
  const exitCode = int(recordedCode) ?? (code === undefined ? undefined : Number(code));
  const whole = readWholeResult(shown);
  const runningIn = exitCode === undefined ? /^command .*?\b(?:shellId|id): ([^\s>]+)/.exec(status)?.[1] : undefined;
  return { output: whole ?? shown, cutByHost: whole === undefined || undefined, exitCode, runningIn };
}

/** The text itself or, if it only previews a saved output, that output. Undefined if the file is gone. */
export function readWholeResult(text: string): string | undefined {
  const saved = SAVED.exec(text)?.[1];
  return saved === undefined ? text : readFullOutput(saved);
}

export function readCommand(session: Session, base: CommandRecord, result: ShellResult, agent?: string): RecordEvent {
  const { output, cutByHost, exitCode = null, runningIn: shell } = result;
  const record = { ...base, exitCode, cutByHost };
  if (shell === undefined) return commandEvent(record, output);
  // Shell ids start again when a session is resumed.
  takeFirst(session.background, (job) => job.shell === shell);
  pushBounded(session.background, MAX_BACKGROUND_JOBS, { shell, agent, record, output });
  return commandEvent({ ...record, running: true }, output);
}

/** The result of reading or stopping a shell. It has only the output that is new. */
export function* readPoll(session: Session, shell: unknown, result: ShellResult, stopped: boolean): Events {
  const job = session.background.find((each) => each.shell === shell);
  if (!job) return;
  job.output = [job.output, result.output].filter(Boolean).join('\n');
  job.record = { ...job.record, exitCode: result.exitCode ?? job.record.exitCode };
  if (result.cutByHost) job.record.cutByHost = true;
  if (stopped || job.record.exitCode !== null) yield finish(session, job);
  else yield commandEvent({ ...job.record, running: true }, job.output);
}

/** Notes a background command's exit code. Its record stays open, since a reading of its output usually follows. */
export function readShellNotice(session: Session, { type, shellId, exitCode }: Json): void {
  const job = session.background.find(({ shell }) => shell === str(shellId));
  if (job && type === 'shell_completed') job.record = { ...job.record, exitCode: int(exitCode) ?? null };
}

/** At the end of a turn, closes the commands that have ended and were not read. */
export function finishEndedShells(session: Session, agent: string | undefined): RecordEvent[] {
  const ended = session.background.filter((job) => job.agent === agent && job.record.exitCode !== null);
  return ended.map((job) => finish(session, job));
}

function finish(session: Session, job: Background): RecordEvent {
  takeFirst(session.background, (each) => each === job);
  return commandEvent(job.record, job.output);
}
