import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { PART_BYTES, type PackedBlob } from '../store/blobs.js';
import type { Journal } from './journal.js';

/** Compressed parts stay in memory up to this size, and then go to a file. */
const MEMORY_BYTES = 8 << 20;
const PARTS_IN_FLIGHT = 3;
const deflate = promisify(zlib.deflateRaw);

/**
 * Buffers a stream of any length, compressed, until it can be stored. If the disk fills up, the whole stream is passed
 * to `onUncut` instead, because output that is not saved must not be filtered.
 */
export class Recording {
  readonly #hash = createHash('sha256');
  #bytes = 0;
  #buffer: Buffer = Buffer.allocUnsafe(PART_BYTES);
  /** Buffers are used again: left to the garbage collector, they pile up to many times what is in use. */
  #spare: Buffer[] = [];
  #filled = 0;
  #inFlight: Promise<void>[] = [];
  #inMemory: Buffer[] = [];
  #compressedBytes = 0;
  #file?: number;
  #lengthsInFile: number[] = [];
  #abandoned = false;
  #journal?: Journal;

  constructor(
    private readonly tempFolder: string,
    private readonly onUncut: (chunk: Buffer) => void | Promise<void> = () => {},
    /** Called at the first output. */
    private readonly openJournal?: () => Journal | undefined,
  ) {}

  /** Returns a promise when the caller should wait before it pushes more. */
  push(chunk: Buffer): Promise<void> | undefined {
    if (this.#bytes === 0) this.#journal ??= this.openJournal?.();
    this.#hash.update(chunk);
    this.#bytes += chunk.length;
    for (let from = 0; from < chunk.length;) {
      const copied = chunk.copy(this.#buffer, this.#filled, from);
      this.#journal?.append(chunk.subarray(from, from + copied));
      from += copied;
      this.#filled += copied;
      if (this.#filled === PART_BYTES) this.#compressPart();
    }
    return this.#inFlight.length > PARTS_IN_FLIGHT ? this.#inFlight.at(-PARTS_IN_FLIGHT) : undefined;
  }

  /** The whole stream, ready for the store; null if it has gone to `onUncut`. */
  async finish(): Promise<PackedBlob | null> {
    if (this.#filled > 0) this.#compressPart();
    await this.#inFlight.at(-1);
    const parts = { [Symbol.iterator]: () => this.#parts() };
    return this.#abandoned ? null : { sha256: this.#hash.digest(), bytes: this.#bytes, parts };
  }

  /** Stops saving, and passes everything buffered so far to `onUncut`. */
  async abandon(): Promise<void> {
    if (this.#abandoned) return;
    this.#abandoned = true;
    this.#journal?.remove();
    for (const part of this.#parts()) await this.onUncut(zlib.inflateRawSync(part));
    this.#inMemory = [];
  }

  close(): void {
    this.#journal?.remove();
    if (this.#file !== undefined) fs.closeSync(this.#file);
    this.#file = undefined;
  }

  /** Parts are compressed side by side on other threads, and kept in order. */
  #compressPart(): void {
    const full = this.#buffer;
    const data = full.subarray(0, this.#filled);
    [this.#buffer, this.#filled] = [this.#spare.pop() ?? Buffer.allocUnsafe(PART_BYTES), 0];
    const journalCompressed = this.#journal?.endPart();
    const kept = Promise.all([deflate(data, { level: 1, chunkSize: 1 << 17 }), this.#inFlight.at(-1)]).then(
      async ([part]) => {
        journalCompressed?.(part);
        await (this.#abandoned ? this.onUncut(data) : this.#storePart(part));
        if (!this.#abandoned) this.#spare.push(full);
        void this.#inFlight.shift();
      },
    );
    this.#inFlight.push(kept);
  }

  async #storePart(part: Buffer): Promise<void> {
    this.#compressedBytes += part.length;
    const fits = this.#compressedBytes <= MEMORY_BYTES;
    // A small part is a view of a large buffer. Copying it lets that buffer be freed.
    this.#inMemory.push(fits ? Buffer.from(part) : part);
    if (fits) return;
    try {
      this.#file ??= openUnnamed(this.tempFolder);
      for (const next of [...this.#inMemory]) {
        fs.writeFileSync(this.#file, next);
        this.#lengthsInFile.push(next.length);
        this.#inMemory.shift();
      }
    } catch {
      await this.abandon();
    }
  }

  *#parts(): Generator<Buffer, void> {
    let position = 0;
    const buffer = Buffer.allocUnsafe(this.#lengthsInFile.reduce((most, length) => Math.max(most, length), 0));
    for (const length of this.#lengthsInFile) {
      position += fs.readSync(this.#file as number, buffer, 0, length, position);
      yield buffer.subarray(0, length);
    }
    yield* this.#inMemory;
  }
}

/** A file with no name, so that nothing is left behind however this process ends. */
function openUnnamed(folder: string): number {
  const file = path.join(folder, `memoryctl-${randomUUID()}`);
  const descriptor = fs.openSync(file, 'wx+', 0o600);
  fs.unlinkSync(file);
  return descriptor;
}
