import { Scanner, countLines, type Block, type SampleOptions } from './scanner.js';

/** Consecutive lines of an output. */
export interface Segment {
  /** The number of its first line, from 1. */
  first: number;
  text: string;
}

/** The part of an output that the filters read: all of it, or the ends and excerpts of a very large one. */
export interface Sample {
  /** The size of the whole output. */
  bytes: number;
  /** How many lines the whole output has. */
  lines: number;
  /** What was kept, decoded. Empty for binary output. */
  text: string;
  segments: Segment[];
  /** The numbers of the lines that were kept without their middle. */
  shortened: Set<number>;
  /** `damaged` is text with some bytes that are not UTF-8. */
  encoding: 'text' | 'damaged' | 'binary';
}

const NEWLINE = 10;
const BLOCK_BYTES = 32 * 1024;
const MAX_BLOCK_BYTES = 1024 * 1024;
const LINE_END_BYTES = 16 * 1024;
/** What is kept of each end, once an output is too large to keep whole. */
const END = { bytes: 400_000, lines: 4000 };
const WHOLE = { bytes: 2_600_000, lines: 40_000 };
// eslint-disable-next-line no-control-regex -- control characters are what marks binary data
const CONTROLS = /[\x00-\x06\x0e-\x1a\x1c-\x1f]+/g;

export function sampleOutput(data: Buffer | string, options: SampleOptions = {}): Sample {
  const sampler = new Sampler(options);
  sampler.push(typeof data === 'string' ? Buffer.from(data) : data);
  return sampler.finish();
}

/**
 * Samples a streamed output in bounded memory. It regroups the chunks into blocks that end at the first line break past
 * a fixed size, so that the result does not depend on how the bytes arrived.
 */
export class Sampler {
  private readonly buffer = Buffer.allocUnsafeSlow(MAX_BLOCK_BYTES);
  private readonly head: Block[] = [];
  private readonly tail: Block[] = [];
  private readonly shortened = new Set<number>();
  private readonly scanner: Scanner;
  private filled = 0;
  private bytes = 0;
  private lines = 0;
  private headBytes = 0;
  private tailBytes = 0;
  private tailRoom = WHOLE;
  /** Set while one line overflows the buffer: the offset at which its middle is removed. */
  private gap: number | undefined;

  constructor(options: SampleOptions = {}) {
    this.scanner = new Scanner(options);
  }

  push(chunk: Buffer): void {
    this.bytes += chunk.length;
    for (let at = 0; at < chunk.length;) {
      const piece = chunk.subarray(at, at + MAX_BLOCK_BYTES - this.filled);
      const end = piece.indexOf(NEWLINE, this.gap ? 0 : Math.max(0, BLOCK_BYTES - this.filled));
      const taken = piece.copy(this.buffer, this.filled, 0, end < 0 ? piece.length : end + 1);
      this.filled += taken;
      at += taken;
      if (end >= 0) this.endBlock();
      else if (this.filled === MAX_BLOCK_BYTES) this.dropMiddle();
    }
  }

  finish(): Sample {
    if (this.filled > 0) this.endBlock();
    const segments: Segment[] = [];
    let next = 0;
    let damaged = false;
    for (const block of [...this.head, ...this.scanner.kept, ...this.tail]) {
      const raw = Buffer.from(block.latin1, 'latin1');
      const text = raw.toString();
      damaged ||= text.includes('\ufffd') && !Buffer.from(text).equals(raw);
      const last = segments.at(-1);
      if (last && block.first === next) last.text += text;
      else segments.push({ first: block.first, text });
      next = block.first + block.lines;
    }
    const text = segments.map((segment) => segment.text).join('');
    const { bytes, lines, shortened } = this;
    const isUtf16 = /^(?:\xff\xfe|\xfe\xff)/.test(this.head[0]?.latin1 ?? '');
    if (isUtf16 || isBinary(text, damaged))
      return { bytes, lines, text: '', segments: [], shortened, encoding: 'binary' };
    return { bytes, lines, text, segments, shortened, encoding: damaged ? 'damaged' : 'text' };
  }

  /** Keeps the two ends of the line that filled the buffer. */
  private dropMiddle(): void {
    this.gap ??= this.wordStart(this.buffer.lastIndexOf(NEWLINE) + 1 + LINE_END_BYTES);
    const from = this.wordStart(this.filled - LINE_END_BYTES);
    this.filled = this.gap + this.buffer.copy(this.buffer, this.gap, from, this.filled);
  }

  /** An offset near `at` that splits no character. It prefers a space, so that no secret is split either. */
  private wordStart(at: number): number {
    const space = this.buffer.subarray(at, at + 1000).indexOf(' ');
    if (space >= 0) return at + space;
    let start = at;
    while (start < at + 3 && ((this.buffer[start] ?? 0) & 0xc0) === 0x80) start++;
    return start;
  }

  private endBlock(): void {
    const latin1 = this.buffer.toString('latin1', 0, this.filled);
    const block = { first: this.lines + 1, lines: countLines(latin1), latin1 };
    this.lines += block.lines;
    if (this.gap) this.shortened.add(this.lines);
    this.gap = undefined;
    this.filled = 0;
    if (this.headBytes < END.bytes && block.first <= END.lines) {
      this.head.push(block);
      this.headBytes += latin1.length;
      return;
    }
    this.tail.push(block);
    this.tailBytes += latin1.length;
    for (let [oldest, second] = this.tail; oldest && second; [oldest, second] = this.tail) {
      const { bytes, lines } = this.tailRoom;
      if (this.tailBytes - oldest.latin1.length < bytes && this.lines - second.first < lines) break;
      this.tailRoom = END;
      this.tail.shift();
      this.tailBytes -= oldest.latin1.length;
      this.scanner.scan(oldest);
    }
  }
}

/** Judges by the share of control characters (9% in random bytes), since text in a code page is invalid UTF-8 too. */
function isBinary(text: string, damaged: boolean): boolean {
  if (!damaged && !text.includes('\0')) return false;
  const controls = text.length - text.replace(CONTROLS, '').length;
  if (controls < 8) return controls > text.length * (damaged ? 0.1 : 0.3);
  return controls > text.length * (damaged ? 0.03 : 0.15);
}
