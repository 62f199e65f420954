import { RE2JS } from 're2js';
import { MemoryctlError, errorMessage, UsageError } from '../core/errors.js';
import { formatRef } from '../core/ids.js';
import { formatUtc } from '../core/time.js';
import { originalParts, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import type { RecoverOptions } from './types.js';

export function readOriginalParts(store: Store, stored: Stored): Iterable<Buffer> {
  const { record, blob } = stored;
  if (record.expiredAt !== undefined) {
    throw new MemoryctlError(
      `The original of ${formatRef(record)} has expired: gc --older-than removed it on ${formatUtc(record.expiredAt)}. For what is left: memoryctl show ${formatRef(record)}`,
    );
  }
  return blob === null && record.type !== 'command' ? [Buffer.from(record.text)] : originalParts(store, stored);
}

/** Checks `lines` and `grep` at once, and gives the function that applies them to a stream. */
export function lineFilter({ lines, grep }: RecoverOptions): (parts: Iterable<Buffer>) => Iterable<Buffer> {
  const [first, last] = parseRange(lines ?? '1-');
  const pattern = grep === undefined ? undefined : compilePattern(grep);
  if (lines === undefined && !pattern) return (parts) => parts;
  const matches = (line: Buffer): boolean => pattern?.test(line.toString().replace(/\r?\n$/, '')) ?? true;
  return function* (parts) {
    let number = 0;
    for (const batch of splitLines(parts)) {
      const kept = batch.filter((line) => ++number >= first && number <= last && matches(line));
      if (kept.length > 0) yield Buffer.concat(kept);
      if (number >= last) return;
    }
  };
}

/** The whole lines that each part completes, with their line ends. */
function* splitLines(parts: Iterable<Buffer>): Generator<Buffer[], void> {
  let open: Buffer[] = [];
  for (const part of parts) {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end = part.indexOf(10) + 1; end > 0; end = part.indexOf(10, end) + 1) {
      lines.push(open.length > 0 ? Buffer.concat([...open, part.subarray(start, end)]) : part.subarray(start, end));
      start = end;
      open = [];
    }
    if (start < part.length) open.push(part.subarray(start));
    yield lines;
  }
  if (open.length > 0) yield [Buffer.concat(open)];
}

function parseRange(text: string): [number, number] {
  const [, from, dash, to] = /^(\d+)(?:(-)(\d+)?)?$/.exec(text.trim()) ?? [];
  const range: [number, number] = [Number(from), dash ? Number(to ?? Infinity) : Number(from)];
  if (range[0] >= 1 && range[1] >= range[0]) return range;
  throw new UsageError(`--lines "${text}" is not a range. Write it like 10-20, 10- or 10, counting from 1.`);
}

/** RE2 takes time in proportion to the text, whatever the pattern. */
function compilePattern(source: string): RE2JS {
  try {
    return RE2JS.compile(source);
  } catch (error) {
    throw new UsageError(`--grep: ${errorMessage(error)}. To match a special character, put a backslash before it.`);
  }
}
