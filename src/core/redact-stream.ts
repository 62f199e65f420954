import { stripControls } from './frame.js';
import { maskLines } from './redact.js';

const NEWLINE = 10;
/** Lines are masked with this much context on each side, which is more than the longest private key. */
const CONTEXT_BYTES = 32 << 10;
const BATCH_BYTES = 256 << 10;
/** A line that grows past this is masked in parts. */
const MAX_LINE_BYTES = 8 << 20;

/**
 * Masks a stream of any length in bounded memory. Lines keep their numbers. A line with a secret loses its escapes;
 * any other passes byte for byte.
 */
export class StreamMasker {
  #before: string[] = [];
  #pending: Buffer[] = [];
  #bytes = 0;
  #flushAt = BATCH_BYTES;

  /** Adds a chunk, and returns the masked output that is ready, which may be empty. */
  push(chunk: Uint8Array): Buffer {
    this.#pending.push(Buffer.from(chunk));
    this.#bytes += chunk.length;
    if (this.#bytes < this.#flushAt) return Buffer.alloc(0);
    const data = Buffer.concat(this.#pending);
    const limit = data.length - CONTEXT_BYTES;
    const lineEnd = data.lastIndexOf(NEWLINE, limit) + 1;
    return this.#flush(data, lineEnd > 0 || data.length < MAX_LINE_BYTES ? lineEnd : findCutPoint(data, limit));
  }

  /** Returns all the whole lines that are held back. Only the lines before them can then show their secrets. */
  flushLines(): Buffer {
    const data = Buffer.concat(this.#pending);
    return this.#flush(data, data.lastIndexOf(NEWLINE) + 1);
  }

  /** Returns the remaining output. */
  end(): Buffer {
    return this.#flush(Buffer.concat(this.#pending), this.#bytes);
  }

  #flush(data: Buffer, length: number): Buffer {
    this.#pending = [data.subarray(length)];
    this.#bytes = data.length - length;
    this.#flushAt = this.#bytes + BATCH_BYTES;
    if (length === 0) return Buffer.alloc(0);
    const ready = data.subarray(0, length);
    const lines = splitPlainLines(ready);
    const after = splitPlainLines(data.subarray(length, length + CONTEXT_BYTES));
    const masked = maskLines([...this.#before, ...lines, ...after]).slice(this.#before.length);
    this.#before = [...this.#before, ...lines].join('\n').slice(-CONTEXT_BYTES).split('\n');
    if (lines.every((line, index) => line === masked[index])) return ready;
    const raws = ready.toString('latin1').split('\n');
    for (const [index, line] of lines.entries()) {
      if (masked[index] !== line) raws[index] = Buffer.from(masked[index] as string).toString('latin1');
    }
    return Buffer.from(raws.join('\n'), 'latin1');
  }
}

export function* maskStream(parts: Iterable<Uint8Array>): Generator<Buffer, void> {
  const masker = new StreamMasker();
  for (const part of parts) {
    const ready = masker.push(part);
    if (ready.length > 0) yield ready;
  }
  yield masker.end();
}

function splitPlainLines(data: Buffer): string[] {
  const lines = data.toString().split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines.map((line) => stripControls(line.includes('\r') ? line.replace(/\r$/, '').replaceAll('\r', ' ') : line));
}

/** Where to split a long line: after a nearby comma, which seldom separates a secret from its name, else a space. */
function findCutPoint(data: Buffer, limit: number): number {
  const places = [',', ' '].map((sign) => data.lastIndexOf(sign, limit) + 1);
  return places.find((place) => place > limit - CONTEXT_BYTES) ?? limit;
}
