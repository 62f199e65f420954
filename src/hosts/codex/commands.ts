import path from 'node:path';
import { quote } from 'shell-quote';
import type { RecordEvent } from '../../core/events.js';
import { int, isObject, obj, str, strings, tryParse, type Json } from '../../core/json.js';
import { pushBounded, takeFirst, type Events } from '../lines.js';
import { commandEvent } from '../notes.js';
import { callIdentity, contentId, coverCells, type OpenCommand, type Session } from './session.js';

const MAX_OPEN_COMMANDS = 32;
/** A server that is polled for days would otherwise grow the cursor without end. */
const MAX_POLLED_CHARACTERS = 1 << 20;
const POLLING_CUT = '\n[memoryctl: the middle of this polled output was not kept]\n';

/** What a shell tool told the model about a command. */
export interface Result {
  exitCode: number | null;
  output: string;
  /** Set while the command is still running. */
  process?: string;
}

const TRUNCATED =
  /…\d+ (?:tokens|chars) truncated…|\.\.\. command output truncated for persistence \.\.\.|\[\.\.\. omitted \d+ of \d+ lines \.\.\.\]/;
const HEADER =
  /^((?:(?:Chunk ID|Wall time|Exit code|Duration|Original token count|Total output lines): |Process (?:exited|running) )[^\n]*\n)+Output:\n?/;

export function isShellTool(name: string): boolean {
  return ['exec_command', 'shell_command', 'shell', 'container.exec'].includes(name);
}

/** The command as the agent wrote it, without the `bash -lc` around it. */
export function commandLine(command: unknown): string {
  if (typeof command === 'string') return command;
  const words = strings(command);
  const wrapped = /(?:^|[/\\])(?:\w*sh|powershell|cmd)(?:\.exe)?$/i.test(words[0] ?? '');
  return wrapped && /^(?:-l?c|-Command|\/c)$/i.test(words.at(-2) ?? '') ? (words.at(-1) ?? '') : quote(words);
}

export function resolveWorkdir(session: Session, args: Json): string | undefined {
  const workdir = str(args.workdir) ?? str(args.working_directory);
  return workdir && session.cwd && !/^(?:[/\\]|\w:)/.test(workdir)
    ? path.posix.join(session.cwd, workdir)
    : (workdir ?? session.cwd);
}

/** Adds a result to a command. One that is still running is recorded now, and again after each poll. */
export function* readResult(session: Session, pending: OpenCommand, result: Result, open = false): Events {
  const running = open || result.process !== undefined;
  let output = pending.output + result.output;
  if (pending.output && output.length > MAX_POLLED_CHARACTERS) {
    output = output.slice(0, MAX_POLLED_CHARACTERS / 2) + POLLING_CUT + output.slice(-MAX_POLLED_CHARACTERS / 2);
  }
  takeFirst(session.running, (each) => each.id === pending.id);
  if (running)
    pushBounded(session.running, MAX_OPEN_COMMANDS, { ...pending, output, process: result.process ?? pending.process });
  yield toCommandEvent({ ...pending, output }, result.exitCode, { running });
}

export function* readPoll(session: Session, process: unknown, result: Result): Events {
  const pending = session.running.findLast((each) => each.process === String(process));
  if (pending) yield* readResult(session, pending, result, result.exitCode === null);
}

/** The event that paginated files have for every command, however it was called or polled. */
export function* readCommandEvent(session: Session, item: Json, at: number | null): Events {
  const callId = str(item.id);
  const command = commandLine(item.command);
  if (callId === undefined || !command) return;
  session.sawCommandEvent = true;
  const direct = takeFirst(session.calls, (call) => call.id === callId && isShellTool(call.name));
  if (!direct) coverCells(session, 'command');
  if (item.status === 'declined') return;
  const isSameCommand = (pending: OpenCommand): boolean =>
    pending.externalId === callId ||
    (pending.process === undefined ? pending.command === command : pending.process === item.process_id);
  const started = direct ? undefined : takeFirst(session.running, isSameCommand);
  const output = str(item.aggregated_output) ?? (str(item.stdout) ?? '') + (str(item.stderr) ?? '');
  const pending = started ?? {
    ...callIdentity(session, callId, at, command),
    cwd: fileUrlToPath(str(item.cwd)) ?? session.cwd,
  };
  yield toCommandEvent({ ...pending, command, output }, parseExitCode(item.exit_code), {
    byUser: item.source === 'user_shell',
  });
}

/** At the end of a turn, closes the commands found in code cells that never got an event. */
export function* closeScriptCommands(session: Session): Events {
  for (const pending of session.running.filter((each) => each.process === undefined)) {
    yield* readResult(session, pending, { exitCode: null, output: '' });
  }
}

export function* readUserShell(session: Session, text: string, at: number | null): Events {
  const command = between(text, '<command>\n', '\n</command>');
  if (!command) return;
  const { exitCode, output } = parseResult(between(text, '<result>\n', '\n</result>'));
  const typed = { id: contentId(session, 'shell', command), at, command, cwd: session.cwd, output };
  yield toCommandEvent(typed, exitCode, { byUser: true });
}

function toCommandEvent(
  pending: OpenCommand,
  exitCode: number | null,
  flags: { running?: boolean; byUser?: boolean },
): RecordEvent {
  const { id, at, externalId, command, cwd, output } = pending;
  const marks = {
    running: flags.running || undefined,
    byUser: flags.byUser || undefined,
    cutByHost: TRUNCATED.test(output) || undefined,
  };
  return commandEvent({ id, at, externalId, command, cwd, exitCode, ...marks }, output);
}

function fileUrlToPath(url: string | undefined): string | undefined {
  if (!url?.startsWith('file://')) return url;
  try {
    return decodeURIComponent(new URL(url).pathname).replace(/^\/(?=\w:)/, '');
  } catch {
    return undefined;
  }
}

function between(text: string, open: string, close: string): string {
  const from = text.indexOf(open);
  return from < 0 ? '' : text.slice(from + open.length, text.lastIndexOf(close));
}

/** Reads any of the layouts that Codex versions have used; other text is output with an unknown status. */
export function parseResult(text: string): Result {
  return tryParseResult(text) ?? { exitCode: null, output: text };
}

export function tryParseResult(whole: string): Result | undefined {
  // Some versions repeat the command first, and it can span lines.
  const start = whole.startsWith('Command: ') ? whole.search(/^(?:Chunk ID|Wall time): /m) : 0;
  const text = whole.slice(Math.max(0, start));
  const header = HEADER.exec(text)?.[0];
  if (header === undefined) return text.startsWith('{') ? jsonResult(tryParse(text)) : undefined;
  const code = /^(?:Exit code:|Process exited with code) (-?\d+)/m.exec(header)?.[1];
  const process = /^Process running with session ID (\d+)/m.exec(header)?.[1];
  return { exitCode: parseExitCode(Number(code)), output: text.slice(header.length), process };
}

export function jsonResult(value: unknown): Result | undefined {
  if (!isObject(value) || typeof value.output !== 'string') return undefined;
  const code = value.exit_code ?? obj(value.metadata).exit_code;
  const process = int(code) === undefined ? (str(value.session_id) ?? int(value.session_id)?.toString()) : undefined;
  return code === undefined && !process ? undefined : { exitCode: parseExitCode(code), output: value.output, process };
}

/** Codex writes -1 for a command that it stopped waiting for. */
function parseExitCode(code: unknown): number | null {
  const value = int(code);
  return value === undefined || value === -1 ? null : value;
}
