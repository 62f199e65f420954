import os from 'node:os';
import { styleText } from 'node:util';
import type { Progress } from '../context/context.js';
import { sanitize, stripControls } from '../core/frame.js';
import { threadName } from '../core/ids.js';
import { grouped, oneLine, size } from '../core/tokens.js';
import { isTerminal, printError } from './stdout.js';

const DAYS = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];
const REDRAW_MS = 100;
const TASKS: Record<Progress['task'], string> = {
  import: 'Importing files',
  download: 'Downloading the embedding model, once',
  embed: 'Embedding records',
  check: 'Checking originals',
  index: 'Indexing records',
};

let drawnAt = Date.now();
let drawn = false;
let stderrIsTerminal: boolean | undefined;
let announced = false;
let stdoutIsTerminal: boolean | undefined;

/** Colours text for stdout, if that is a terminal and colour is not turned off. */
export function paint(style: 'red' | 'green' | 'yellow' | 'dim' | 'bold', text: string): string {
  const { NO_COLOR, TERM } = process.env;
  stdoutIsTerminal ??= isTerminal();
  return stdoutIsTerminal && !NO_COLOR && TERM !== 'dumb' ? styleText(style, text, { validateStream: false }) : text;
}

/** Prints to stderr. The message is sanitized, since it can quote file names and arguments. */
export function warn(message: string): void {
  clearProgress();
  printError(`${sanitize(message)}\n`);
}

/** Writes to stdout no faster than it is read. */
export function writeOut(chunk: Uint8Array): Promise<void> {
  return new Promise((resolve) => process.stdout.write(chunk, () => resolve()));
}

export function showProgress({ task, done, total }: Progress): void {
  stderrIsTerminal ??= isTerminal(2);
  if (!stderrIsTerminal) {
    if (task === 'download' && !announced) warn(`${TASKS[task]} (${size(total)}).`);
    announced ||= task === 'download';
    return;
  }
  if (Date.now() - drawnAt < REDRAW_MS) return;
  const amount = task === 'download' ? size : grouped;
  process.stderr.write(
    `\r\x1b[K${TASKS[task]}: ${amount(done)} of ${amount(total)} ${'|/-\\'[Math.floor(Date.now() / REDRAW_MS) % 4]}`,
  );
  [drawnAt, drawn] = [Date.now(), true];
}

export function clearProgress(): void {
  if (drawn) process.stderr.write('\r\x1b[K');
  drawn = false;
}

/** `Tue 14:02` in local time, or the date if it is more than six days away. */
export function when(at: string | null): string {
  if (at === null) return 'undated';
  const date = new Date(at);
  const two = (value: number): string => String(value).padStart(2, '0');
  const near = Math.abs(Date.now() - date.getTime()) < 6 * 86_400_000;
  const day = near ? DAYS[date.getDay()] : `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
  return `${day} ${two(date.getHours())}:${two(date.getMinutes())}`;
}

export function formatThread(host: string | null, id: string | null): string {
  return host === null || id === null ? '' : oneLine(stripControls(threadName({ host, id })), 200);
}

export function folderName(folder: string | null): string {
  const home = os.homedir();
  return oneLine(stripControls(folder?.startsWith(`${home}/`) ? `~${folder.slice(home.length)}` : (folder ?? '')), 200);
}

/** Indents every line but the first, so that remembered text cannot be mistaken for memoryctl's own output. */
export function indented(text: string, spaces: number): string {
  return text.replaceAll('\n', `\n${' '.repeat(spaces)}`);
}

/** Aligns rows in columns. */
export function table(rows: string[][]): string[] {
  const widths =
    rows[0]?.map((_, column) => rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0)) ?? [];
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}
