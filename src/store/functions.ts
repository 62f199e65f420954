/** The SQL functions that the schema calls. Every connection that writes records needs them. */
import zlib from 'node:zlib';
import type Database from 'better-sqlite3';
import { sha256 } from '../core/ids.js';

/**
 * Releases before format 5 check the format only when they open the store, so a server that was running during an
 * upgrade would go on writing. Triggers call this function, which those releases lack, and SQLite's error quotes its name.
 */
export const WRITER_GUARD = 'memoryctl was upgraded while this process ran. Restart it, or the agent that started it';

/** The SQL for the checksum that a row of `records` should have. `prefix` is `old.`, `new.`, `@` or empty. */
export function checksumSql(prefix = ''): string {
  return `record_checksum(${['id', 'tag', 'at', 'fields', 'text'].map((column) => prefix + column).join(', ')})`;
}

/** Stored checksums depend on this: it must never change. A damaged row can have values of any type. */
export function recordChecksum(id: unknown, tag: unknown, at: unknown, fields: unknown, text: unknown): number {
  return zlib.crc32([tag, at, fields, text].map(String).join(' '), Buffer.isBuffer(id) ? zlib.crc32(id) : 0);
}

export function addFunctions(db: Database.Database): Database.Database {
  db.function('record_checksum', { deterministic: true }, recordChecksum);
  db.function('sha256', { deterministic: true }, (text) => sha256(String(text)));
  db.function(WRITER_GUARD, () => null);
  return db;
}
