/** Keeps forgotten secrets out of all writes. A secret's mark (see Wiper) is a `forgotten` row with a 32-byte id. */
import { createHash } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { ignoreErrors } from '../core/errors.js';
import type { MemoryRecord } from '../core/records.js';
import { textState } from '../core/state.js';
import { Wiper } from '../core/wiper.js';
import { PART_BYTES, type PackedBlob } from './blobs.js';
import { setting } from './settings.js';
import type { Store } from './store.js';

/** Triggers change this setting whenever a mark is added or removed. */
const MARKS_VERSION = 'secret marks';
/** Set while records may hold a secret whose mark came from outside the database. */
export const UNSWEPT = 'unswept';

const wipers = new WeakMap<Store, { version: string; wiper: Wiper | undefined }>();

/** Undefined if no secret was forgotten. */
export function findWiper(store: Store): Wiper | undefined {
  const version = setting(store, MARKS_VERSION);
  if (version === undefined) return undefined;
  if (wipers.get(store)?.version !== version) {
    const sql = 'SELECT lower(hex(id)) AS id FROM forgotten WHERE length(id) = 32';
    const marks = store.column<string>(sql);
    wipers.set(store, { version, wiper: marks.length > 0 ? new Wiper(marks) : undefined });
  }
  return wipers.get(store)?.wiper;
}

/** A text or a JSON value without the forgotten secrets; the value itself if it has none. */
export function withoutForgotten<T>(store: Store, value: T): T {
  return findWiper(store)?.wipe(value) ?? value;
}

/** The record itself if it holds no forgotten secret. */
export function wipeRecord<R extends MemoryRecord>(wiper: Wiper, record: R): R {
  const wiped = wiper.wipe(record);
  if (wiped.type !== 'state' || record.type !== 'state' || wiped.text === record.text) return wiped;
  const { digest, bytes } = textState(wiped.text);
  return { ...wiped, digest, bytes };
}

/** An opaque state's original is the encrypted item, which must stay as it is. */
export function hasReadableOriginal(record: MemoryRecord): boolean {
  return record.type !== 'state';
}

/** Whether an original, given in parts, holds a forgotten secret. */
export function holdsSecret(wiper: Wiper, parts: Iterable<Buffer>): boolean {
  let overlap: Buffer = Buffer.alloc(0);
  for (const part of parts) {
    const data = Buffer.concat([overlap, part]);
    if (wiper.wipeBytes(data) !== data) return true;
    overlap = data.subarray(-wiper.longest);
  }
  return false;
}

/** Packs an original, given in parts, without the forgotten secrets. */
export function packWiped(wiper: Wiper, parts: Iterable<Buffer>): PackedBlob {
  const hash = createHash('sha256');
  const packed: Buffer[] = [];
  let bytes = 0;
  let pending: Buffer = Buffer.alloc(0);
  const pack = (): void => {
    const part = pending.subarray(0, PART_BYTES);
    pending = pending.subarray(part.length);
    hash.update(part);
    bytes += part.length;
    packed.push(deflateRawSync(part, { level: 3 }));
  };
  for (const part of parts) {
    pending = wiper.wipeBytes(Buffer.concat([pending, part]));
    // Hold back the end, since a secret may continue in the next part.
    while (pending.length >= PART_BYTES + wiper.longest) pack();
  }
  while (pending.length > 0) pack();
  return { sha256: hash.digest(), bytes, parts: packed };
}

/** Wipes an original that is about to be stored, whose parts can be read only once. A damaged one stays damaged. */
export function wipeBlob(wiper: Wiper, blob: PackedBlob): PackedBlob {
  const parts = Array.from(blob.parts, (part) => Buffer.from(part));
  return holdsSecret(wiper, inflateParts(parts)) ? packWiped(wiper, inflateParts(parts)) : { ...blob, parts };
}

/** Leaves out the parts that cannot be read. */
function* inflateParts(parts: Buffer[]): Generator<Buffer, void> {
  for (const part of parts) {
    const data = ignoreErrors(() => inflateRawSync(part, { maxOutputLength: PART_BYTES }));
    if (data) yield data;
  }
}
