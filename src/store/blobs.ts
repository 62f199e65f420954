import { createHash } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { MemoryctlError } from '../core/errors.js';
import type { Store } from './store.js';

export const PART_BYTES = 1 << 20;

/** An original, compressed ahead of the transaction that stores it. */
export interface PackedBlob {
  sha256: Buffer;
  bytes: number;
  /** A part may be overwritten when the next is asked for. */
  parts: Iterable<Buffer>;
}

export function packBlob(data: Buffer): PackedBlob {
  const parts: Buffer[] = [];
  for (let from = 0; from < data.length; from += PART_BYTES) {
    parts.push(deflateRawSync(data.subarray(from, from + PART_BYTES), { level: 3 }));
  }
  return { sha256: createHash('sha256').update(data).digest(), bytes: data.length, parts };
}

export function putBlob(store: Store, { sha256, bytes, parts }: PackedBlob): number {
  const known = store.get<{ key: number }>('SELECT key FROM blobs WHERE sha256 = ?', sha256);
  if (known) return known.key;
  const key = Number(store.run('INSERT INTO blobs (sha256, bytes) VALUES (?, ?)', sha256, bytes).lastInsertRowid);
  let index = 0;
  for (const part of parts) store.run('INSERT INTO blob_parts VALUES (?, ?, ?)', key, index++, part);
  return key;
}

/** A part at a time, each by a query of its own, so that the store is free for other work in between. */
export function* readBlob(store: Store, key: number): Generator<Buffer, void> {
  const hash = createHash('sha256');
  const sql = 'SELECT deflated FROM blob_parts WHERE blob = ? AND part = ?';
  for (let index = 0, row; (row = store.get<{ deflated: Buffer }>(sql, key, index)); index++) {
    const part = inflateRawSync(row.deflated);
    hash.update(part);
    yield part;
  }
  if (store.get('SELECT 1 FROM blobs WHERE key = ? AND sha256 = ?', key, hash.digest())) return;
  throw new MemoryctlError(`A stored original (blob ${key}) is damaged: it does not match its checksum.`);
}

export function dropBlobIfUnused(store: Store, key: number): void {
  store.run('DELETE FROM blobs WHERE key = @key AND NOT EXISTS (SELECT 1 FROM records WHERE blob = @key)', { key });
}
