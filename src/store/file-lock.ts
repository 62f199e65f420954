/**
 * A file lock that the system releases when its process dies. It works across sandboxes, where process ids cannot be
 * compared. Node has no file locks, so this uses SQLite's lock on an empty database.
 */
import { errorCode } from '../core/errors.js';
import { openDatabase } from '../io/sqlite.js';

export function takeLock(file: string): { close(): unknown } {
  return openDatabase(file, {}).exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
}

export function isLocked(file: string): boolean {
  const db = openDatabase(file, { readonly: true, timeout: 0 });
  try {
    db.pragma('schema_version');
    return false;
  } catch (error) {
    if (errorCode(error).startsWith('SQLITE_BUSY')) return true;
    throw error;
  } finally {
    db.close();
  }
}
