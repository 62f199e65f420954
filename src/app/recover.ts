import { messageOf, UsageError } from '../core/errors.js';
import { refOf } from '../core/ids.js';
import { originalOf } from '../store/records.js';
import type { Context } from './context.js';
import { selectRecord } from './resolve.js';
import type { RecoverOptions } from './types.js';

/** A record's original, unmasked: a command's output, an edit's patch, an opaque item, or else its text. */
export function recover(context: Context, ref: string, options: RecoverOptions): Buffer {
  const [first, last] = rangeOf(options.lines ?? '1-');
  const pattern = options.grep === undefined ? undefined : patternOf(options.grep);
  const { stored } = selectRecord(context, ref, options.thread);
  const { record } = stored;
  if (record.type === 'command' && record.cutByHost)
    context.warn(`The host had already cut the output of ${refOf(record)}. This is all that it saved.`);
  if (record.type === 'command' && record.running)
    context.warn(`${refOf(record)} was not seen to end. This is its output so far.`);
  const original =
    stored.blob === null && record.type !== 'command' ? Buffer.from(record.text) : originalOf(context.store, stored);
  if (options.lines === undefined && !pattern) return original;

  const kept: Buffer[] = [];
  for (let start = 0, number = 1; start < original.length && number <= last; number++) {
    const end = original.indexOf(10, start) + 1 || original.length;
    const line = original.subarray(start, end);
    if (number >= first && (pattern?.test(line.toString().replace(/\r?\n$/, '')) ?? true)) kept.push(line);
    start = end;
  }
  return Buffer.concat(kept);
}

function rangeOf(text: string): [number, number] {
  const [, from, dash, to] = /^(\d+)(-)?(\d+)?$/.exec(text.trim()) ?? [];
  const range: [number, number] = [Number(from), dash ? Number(to ?? Infinity) : Number(from)];
  if (range[0] >= 1 && range[1] >= range[0]) return range;
  throw new UsageError(`--lines "${text}" is not a range. Write it like 10-20, 10- or 10, counting from 1.`);
}

function patternOf(source: string): RegExp {
  try {
    return new RegExp(source);
  } catch (error) {
    throw new UsageError(
      `--grep: ${messageOf(error)}. Put a backslash before a character that should stand for itself.`,
    );
  }
}
