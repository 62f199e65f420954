import { createHash } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { errorCode, MemoryctlError } from '../core/errors.js';
import type { Store } from './store.js';

export const PART_BYTES = 1 << 20;

/** An original, compressed ahead of the transaction that stores it. */
export interface PackedBlob {
  sha256: Buffer;
  bytes: number;
  /** The parts may share one buffer, so each is valid only until the next is read. */
  parts: Iterable<Buffer>;
}

class DamagedOriginal extends MemoryctlError {
  constructor() {
    super('A stored original is damaged: it does not match its checksum. To repair it: memoryctl doctor --repair');
  }
}

export function packBlob(data: Buffer): PackedBlob {
  const parts: Buffer[] = [];
  for (let from = 0; from < data.length; from += PART_BYTES) {
    const part = data.subarray(from, from + PART_BYTES);
    // A result keeps zlib's whole output buffer alive, which by default is 16 KB however short the output.
    parts.push(deflateRawSync(part, { level: 3, chunkSize: Math.min(1 << 14, 256 + (part.length >> 2)) }));
  }
  return { sha256: createHash('sha256').update(data).digest(), bytes: data.length, parts };
}

export function putBlob(store: Store, { sha256, bytes, parts }: PackedBlob): number {
  const known = store.get<{ key: number }>('SELECT key FROM blobs WHERE sha256 = ?', sha256);
  if (known) return known.key;
  const key = Number(store.run('INSERT INTO blobs (sha256, bytes) VALUES (?, ?)', sha256, bytes).lastInsertRowid);
  putParts(store, key, parts);
  return key;
}

/** Rewrites the stored parts of this original if they are damaged. */
export function repairBlob(store: Store, { sha256, parts }: PackedBlob): void {
  const known = store.get<{ key: number }>('SELECT key FROM blobs WHERE sha256 = ?', sha256);
  if (!known || isBlobIntact(store, known.key)) return;
  store.run('DELETE FROM blob_parts WHERE blob = ?', known.key);
  putParts(store, known.key, parts);
}

/** Reads an original part by part, with one query for each, so that the store can be used in between. */
export function* readBlob(store: Store, key: number): Generator<Buffer, void> {
  const hash = createHash('sha256');
  // Stay one part behind, so that a single-part original is verified before any of it is returned.
  let previous: Buffer | undefined;
  for (const deflated of readDeflatedParts(store, key)) {
    if (previous) yield previous;
    try {
      previous = inflateRawSync(deflated, { maxOutputLength: PART_BYTES });
    } catch {
      throw new DamagedOriginal();
    }
    hash.update(previous);
  }
  if (!store.get('SELECT 1 FROM blobs WHERE key = ? AND sha256 = ?', key, hash.digest())) throw new DamagedOriginal();
  if (previous) yield previous;
}

export function* readDeflatedParts(store: Store, key: number): Generator<Buffer, void> {
  const sql = 'SELECT deflated FROM blob_parts WHERE blob = ? AND part = ?';
  for (let part = 0; ; part++) {
    const row = store.get<{ deflated: Buffer }>(sql, key, part);
    if (!row) return;
    yield row.deflated;
  }
}

export function isBlobIntact(store: Store, key: number): boolean {
  try {
    for (const parts = readBlob(store, key); !parts.next().done;);
    return true;
  } catch (error) {
    if (isUnreadable(error)) return false;
    throw error;
  }
}

/** Whether reading an original failed because of damage to it, or to the pages that hold it. */
export function isUnreadable(error: unknown): boolean {
  return error instanceof DamagedOriginal || errorCode(error).startsWith('SQLITE_CORRUPT');
}

export function dropBlobIfUnused(store: Store, key: number): void {
  store.run('DELETE FROM blobs WHERE key = @key AND NOT EXISTS (SELECT 1 FROM records WHERE blob = @key)', { key });
}

function putParts(store: Store, key: number, parts: Iterable<Buffer>): void {
  let index = 0;
  for (const part of parts) store.run('INSERT INTO blob_parts VALUES (?, ?, ?)', key, index++, part);
}
