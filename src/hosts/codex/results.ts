import { int, isObject, obj, str, tryParse } from '../../core/json.js';

/** What a shell tool told the model about a command. */
export interface Result {
  exitCode: number | null;
  output: string;
  /** Set while the command is still running. */
  process?: string;
}

const HEADER =
  /^((?:(?:Chunk ID|Wall time|Exit code|Duration|Original token count|Total output lines): |Process (?:exited|running) )[^\n]*\n)+Output:\n?/;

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
export function parseExitCode(code: unknown): number | null {
  const value = int(code);
  return value === undefined || value === -1 ? null : value;
}

export function isTruncated(output: string): boolean {
  return /…\d+ (?:tokens|chars) truncated…|\.\.\. command output truncated for persistence \.\.\.|\[\.\.\. omitted \d+ of \d+ lines \.\.\.\]/.test(
    output,
  );
}
