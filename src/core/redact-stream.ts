import { stripControls } from './frame.js';
import { maskLines } from './redact.js';

const NEWLINE = 10;
/** Lines are masked together with this much of what comes before and after them, which is more than any key takes. */
const CONTEXT_BYTES = 32 << 10;
const BATCH_BYTES = 256 << 10;
/** A line that grows past this is masked in parts. */
const LINE_BYTES = 8 << 20;

/**
 * Masks a stream of any length in bounded memory. Lines keep their numbers. A line with a secret loses its escapes;
 * any other passes byte for byte.
 */
export class StreamMasker {
  #before: string[] = [];
  #pending: Buffer[] = [];
  #bytes = 0;
  #due = BATCH_BYTES;

  /** Gives what is ready, which may be nothing yet. */
  push(chunk: Uint8Array): Buffer {
    this.#pending.push(Buffer.from(chunk));
    this.#bytes += chunk.length;
    if (this.#bytes < this.#due) return Buffer.alloc(0);
    const data = Buffer.concat(this.#pending);
    const limit = data.length - CONTEXT_BYTES;
    const lineEnd = data.lastIndexOf(NEWLINE, limit) + 1;
    return this.#release(data, lineEnd > 0 || data.length < LINE_BYTES ? lineEnd : placeToCut(data, limit));
  }

  /** Gives the rest. */
  end(): Buffer {
    return this.#release(Buffer.concat(this.#pending), this.#bytes);
  }

  #release(data: Buffer, length: number): Buffer {
    this.#pending = [data.subarray(length)];
    this.#bytes = data.length - length;
    this.#due = this.#bytes + BATCH_BYTES;
    if (length === 0) return Buffer.alloc(0);
    const ready = data.subarray(0, length);
    const lines = visibleLines(ready);
    const after = visibleLines(data.subarray(length, length + CONTEXT_BYTES));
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

function visibleLines(data: Buffer): string[] {
  const lines = data.toString().split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines.map((line) => stripControls(line.includes('\r') ? line.replace(/\r$/, '').replaceAll('\r', ' ') : line));
}

/** After a comma if there is one near, since that seldom stands between a secret and its name; else after a blank. */
function placeToCut(data: Buffer, limit: number): number {
  const places = [',', ' '].map((sign) => data.lastIndexOf(sign, limit) + 1);
  return places.find((place) => place > limit - CONTEXT_BYTES) ?? limit;
}
