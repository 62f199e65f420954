import fs from 'node:fs';
import path from 'node:path';
import { ignoreErrors } from '../core/errors.js';
import { int, obj, str, tryParse } from '../core/json.js';
import { writeVerified } from '../io/files.js';

/** A hook never fails its agent, so what goes wrong in one is kept here for `doctor`. */
export interface LoggedFault {
  at: number;
  host: string;
  reason: string;
}

const MAX_ENTRIES = 100;
const MAX_AGE_MS = 7 * 86_400_000;

/** `log` has the hooks' errors. `skipped` has the transcript lines that a background import could not read. */
type LogName = 'log' | 'skipped';

export function readHookLog(home: string, name: LogName = 'log'): { file: string; entries: LoggedFault[] } {
  const file = path.join(home, 'hooks', `${name}.jsonl`);
  // An unreadable log must not stop `doctor` or `setup`.
  const lines = ignoreErrors(() => fs.readFileSync(file, 'utf8').split('\n')) ?? [];
  const entries = lines
    .map((line) => obj(tryParse(line)))
    .map(({ at, host, reason }) => ({ at: int(at) ?? 0, host: str(host) ?? '', reason: str(reason) ?? '' }));
  return { file, entries: entries.filter(({ at }) => Date.now() - at < MAX_AGE_MS) };
}

export function logHookFault(home: string, host: string, reason: string, at = Date.now()): void {
  const { file, entries } = readHookLog(home);
  write(file, [...entries, { at, host, reason }].slice(-MAX_ENTRIES));
}

export function logSkippedLines(home: string, reasons: string[]): void {
  const { file, entries } = readHookLog(home, 'skipped');
  const added = reasons.map((reason) => ({ at: Date.now(), host: 'import', reason }));
  write(file, [...entries, ...added].slice(-MAX_ENTRIES));
}

export function clearHookLog(home: string, host: string): void {
  const { file, entries } = readHookLog(home);
  const others = entries.filter((entry) => entry.host !== host);
  if (others.length < entries.length) write(file, others);
}

/** Renamed into place, never appended to: a sandboxed agent may write to this folder, and could leave a link here. */
function write(file: string, entries: LoggedFault[]): void {
  writeVerified(file, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(''), () => {});
}
