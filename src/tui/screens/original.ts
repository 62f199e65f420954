import { stripControls } from '../../core/frame.js';
import { maskLines } from '../../core/redact.js';
import { count, size } from '../../core/tokens.js';
import { Pager } from '../pager.js';
import type { Screen } from '../screen.js';
import type { Session } from '../session.js';
import { paragraphs, styled, type Paragraph } from '../text.js';

/** An original can be gigabytes. This much of each end is shown. */
const END_BYTES = 1_000_000;
const NEWLINE = 10;

/** A record's original with numbered lines. Unlike `recover`, it masks secrets and drops escapes. */
export async function openOriginal({ memory }: Session, ref: string): Promise<Screen> {
  const { head, tail, bytes, lines } = await readEnds(memory.recoverStream(ref));
  const digits = String(lines).length;
  const numbered = (part: Buffer, first: number): Paragraph[] =>
    toMaskedLines(part).flatMap((line, index) =>
      paragraphs(line, [styled('dim', `${String(first + index).padStart(digits)}  `)]),
    );
  const title = [
    styled('bold', `Original of ${ref}`),
    styled('dim', `  ${count(lines, 'line')}, ${size(bytes)}, secrets masked`),
  ];
  const left = bytes - head.length - tail.length;
  if (left === 0)
    return new Pager(title, bytes > 0 ? numbered(Buffer.concat([head, tail]), 1) : paragraphs('It is empty.'));

  const [from, to] = [countNewlines(head) + 1, lines - toMaskedLines(tail).length];
  const receipt = `${size(left)} not shown: memoryctl recover ${ref} --lines ${from}-${Math.max(from, to)}`;
  return new Pager(title, [...numbered(head, 1), { text: [styled('yellow', receipt)] }, ...numbered(tail, to + 1)]);
}

/** Both ends of a stream. If its middle is left out, they are cut at line ends where they have any. */
async function readEnds(
  stream: AsyncIterable<Uint8Array>,
): Promise<{ head: Buffer; tail: Buffer; bytes: number; lines: number }> {
  let [head, tail] = [Buffer.alloc(0), Buffer.alloc(0)];
  let [bytes, newlines, last] = [0, 0, NEWLINE];
  for await (const part of stream) {
    const room = END_BYTES - head.length;
    if (room > 0) head = Buffer.concat([head, part.subarray(0, room)]);
    tail = Buffer.concat([tail, part.subarray(room)]).subarray(-END_BYTES);
    bytes += part.length;
    newlines += countNewlines(part);
    last = part.at(-1) ?? last;
  }
  const lines = newlines + (last === NEWLINE ? 0 : 1);
  if (bytes === head.length + tail.length) return { head, tail, bytes, lines };
  return {
    head: head.subarray(0, head.lastIndexOf(NEWLINE) + 1 || head.length),
    tail: tail.subarray(tail.subarray(0, -1).indexOf(NEWLINE) + 1),
    bytes,
    lines,
  };
}

/** Splits into masked lines, numbered as `recover` numbers them: a lone carriage return does not end a line. */
function toMaskedLines(part: Buffer): string[] {
  const text = part.toString().replace(/\r\n/g, '\n').replaceAll('\r', ' ').replace(/\n$/, '');
  return maskLines(text.split('\n').map(stripControls));
}

function countNewlines(part: Uint8Array): number {
  let found = 0;
  for (let at = part.indexOf(NEWLINE); at >= 0; at = part.indexOf(NEWLINE, at + 1)) found++;
  return found;
}
