/**
 * Finds forgotten secrets in text without storing them. Each is known by a mark: its length and two hashes. ASCII
 * letters match in either case.
 */
import { createHash, randomBytes } from 'node:crypto';

export const WIPED = '[forgotten]';
/** In bytes. It is also the window of the rolling hash that finds where a secret may end. */
export const MIN_SECRET_BYTES = 6;
export const MAX_SECRET_BYTES = 0xffff;

/** Layout of a mark: length (2 bytes), rolling hash (2), salt (12), truncated salted SHA-256 (16). */
const [SALT_AT, HASH_AT, MARK_BYTES] = [4, 16, 32];
const MULTIPLIER = 0x01000193;
const OLDEST_BYTE_FACTOR = Array<number>(MIN_SECRET_BYTES)
  .fill(MULTIPLIER)
  .reduce((power, factor) => Math.imul(power, factor));
/** These hold ids and codes, which must stay valid whatever text is forgotten. */
const ID_FIELDS = new Set(
  'id type kind role status covers reason by digest source sources leaves about keptFrom through of'.split(' '),
);

/** The mark of a secret, in hex. */
export function markSecret(secret: string): string {
  const bytes = Buffer.from(secret);
  const head = Buffer.concat([Buffer.alloc(SALT_AT), randomBytes(HASH_AT - SALT_AT)]);
  const ending = bytes.subarray(-MIN_SECRET_BYTES).reduce((hash, byte) => Math.imul(hash + lower(byte), MULTIPLIER), 0);
  head.writeUInt16BE(bytes.length, 0);
  head.writeUInt16BE(ending >>> 16, 2);
  return Buffer.concat([head, hashWithSalt(head, bytes)]).toString('hex');
}

export function isSecretMark(id: string): boolean {
  return id.length === 2 * MARK_BYTES;
}

/** Replaces the marked secrets with `[forgotten]`. Each method returns the same object if it finds none. */
export class Wiper {
  /** The length of the longest secret, in bytes. */
  readonly longest: number = 0;
  readonly #isEnding = new Uint8Array(1 << 16);
  readonly #byEnding = new Map<number, Buffer[]>();

  constructor(
    marks: string[],
    private readonly replacement = WIPED,
  ) {
    for (const mark of marks.map((each) => Buffer.from(each, 'hex'))) {
      // Marks also come from backups, which anyone may have written.
      if (mark.readUInt16BE(0) < MIN_SECRET_BYTES) continue;
      const ending = mark.readUInt16BE(2);
      this.#isEnding[ending] = 1;
      this.#byEnding.set(ending, [...(this.#byEnding.get(ending) ?? []), mark]);
      this.longest = Math.max(this.longest, mark.readUInt16BE(0));
    }
  }

  wipeBytes(data: Buffer): Buffer {
    const kept: Buffer[] = [];
    let done = 0;
    for (const [start, end] of this.#find(data).sort((a, b) => a[0] - b[0])) {
      if (start >= done) kept.push(data.subarray(done, start), Buffer.from(this.replacement));
      done = Math.max(done, end);
    }
    return kept.length === 0 ? data : Buffer.concat([...kept, data.subarray(done)]);
  }

  /** Wipes a string, or every string in a JSON value. */
  wipe<T>(value: T): T {
    if (typeof value === 'string') {
      const bytes = Buffer.from(value);
      const wiped = this.wipeBytes(bytes);
      return wiped === bytes ? value : (wiped.toString() as T);
    }
    if (typeof value !== 'object' || value === null) return value;
    const before = Object.entries(value as Record<string, unknown>);
    const after = before.map(([name, each]) => [name, ID_FIELDS.has(name) ? each : this.wipe(each)] as const);
    if (after.every(([, each], index) => each === before[index]?.[1])) return value;
    return (Array.isArray(value) ? after.map(([, each]) => each) : Object.fromEntries(after)) as T;
  }

  #find(data: Buffer): [number, number][] {
    const found: [number, number][] = [];
    const isEnding = this.#isEnding;
    let hash = 0;
    for (let end = 1; end <= data.length; end++) {
      const oldest = end > MIN_SECRET_BYTES ? lower(data[end - 1 - MIN_SECRET_BYTES] as number) : 0;
      hash = Math.imul(hash + lower(data[end - 1] as number) - Math.imul(oldest, OLDEST_BYTE_FACTOR), MULTIPLIER);
      if (isEnding[hash >>> 16] === 0) continue;
      for (const mark of this.#byEnding.get(hash >>> 16) ?? []) {
        const start = end - mark.readUInt16BE(0);
        if (start >= 0 && hashWithSalt(mark, data.subarray(start, end)).equals(mark.subarray(HASH_AT)))
          found.push([start, end]);
      }
    }
    return found;
  }
}

function lower(byte: number): number {
  return byte >= 0x41 && byte <= 0x5a ? byte | 0x20 : byte;
}

function hashWithSalt(mark: Buffer, secret: Buffer): Buffer {
  const hash = createHash('sha256').update(mark.subarray(SALT_AT, HASH_AT)).update(Uint8Array.from(secret, lower));
  return hash.digest().subarray(0, MARK_BYTES - HASH_AT);
}
