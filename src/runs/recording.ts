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
 * Keeps a stream of any length, compressed, until it can be stored. If the disk fills first, all of it goes to
 * `onUncut` instead, as it comes: what cannot be saved must not be cut.
 */
export class Recording {
  readonly #hash = createHash('sha256');
  #bytes = 0;
  #buffer: Buffer = Buffer.allocUnsafe(PART_BYTES);
  /** Buffers are used again: left to the garbage collector, they pile up to many times what is in use. */
  #spare: Buffer[] = [];
  #filled = 0;
  #inFlight: Promise<void>[] = [];
  #held: Buffer[] = [];
  #heldBytes = 0;
  #file?: number;
  #filed: number[] = [];
  #abandoned = false;
  #journal?: Journal;

  constructor(
    private readonly tempFolder: string,
    private readonly onUncut: (chunk: Buffer) => void | Promise<void>,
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
      if ((this.#filled += copied) === PART_BYTES) this.#seal();
    }
    return this.#inFlight.length > PARTS_IN_FLIGHT ? this.#inFlight.at(-PARTS_IN_FLIGHT) : undefined;
  }

  /** The whole stream, ready for the store; null if it has gone to `onUncut`. */
  async finish(): Promise<PackedBlob | null> {
    if (this.#filled > 0) this.#seal();
    await this.#inFlight.at(-1);
    const parts = { [Symbol.iterator]: () => this.#parts() };
    return this.#abandoned ? null : { sha256: this.#hash.digest(), bytes: this.#bytes, parts };
  }

  /** Gives up on saving, and hands over all that was kept. */
  async abandon(): Promise<void> {
    if (this.#abandoned) return;
    this.#abandoned = true;
    this.#journal?.remove();
    for (const part of this.#parts()) await this.onUncut(zlib.inflateRawSync(part));
    this.#held = [];
  }

  close(): void {
    this.#journal?.remove();
    if (this.#file !== undefined) fs.closeSync(this.#file);
    this.#file = undefined;
  }

  /** Parts are compressed side by side on other threads, and kept in order. */
  #seal(): void {
    const full = this.#buffer;
    const data = full.subarray(0, this.#filled);
    [this.#buffer, this.#filled] = [this.#spare.pop() ?? Buffer.allocUnsafe(PART_BYTES), 0];
    const journalCompressed = this.#journal?.endPart();
    const kept = Promise.all([deflate(data, { level: 1, chunkSize: 1 << 17 }), this.#inFlight.at(-1)]).then(
      async ([part]) => {
        journalCompressed?.(part);
        await (this.#abandoned ? this.onUncut(data) : this.#keep(part));
        if (!this.#abandoned) this.#spare.push(full);
        void this.#inFlight.shift();
      },
    );
    this.#inFlight.push(kept);
  }

  async #keep(part: Buffer): Promise<void> {
    const fits = (this.#heldBytes += part.length) <= MEMORY_BYTES;
    // A small part is a view of a large buffer, which a copy lets go.
    this.#held.push(fits ? Buffer.from(part) : part);
    if (fits) return;
    try {
      this.#file ??= openUnnamed(this.tempFolder);
      for (let next; (next = this.#held[0]); this.#held.shift()) {
        fs.writeFileSync(this.#file, next);
        this.#filed.push(next.length);
      }
    } catch {
      await this.abandon();
    }
  }

  *#parts(): Generator<Buffer, void> {
    let position = 0;
    const buffer = Buffer.allocUnsafe(this.#filed.reduce((most, length) => Math.max(most, length), 0));
    for (const length of this.#filed) {
      position += fs.readSync(this.#file as number, buffer, 0, length, position);
      yield buffer.subarray(0, length);
    }
    yield* this.#held;
  }
}

/** A file with no name, so that nothing is left behind however this process ends. */
function openUnnamed(folder: string): number {
  const file = path.join(folder, `memoryctl-${randomUUID()}`);
  const descriptor = fs.openSync(file, 'wx+', 0o600);
  fs.unlinkSync(file);
  return descriptor;
}
