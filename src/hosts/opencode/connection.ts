import type { Database } from 'better-sqlite3';
import { errorCode, errorMessage } from '../../core/errors.js';
import { isObject, obj, tryParse } from '../../core/json.js';
import { openDatabase } from '../../io/sqlite.js';
import { UnknownLayoutError, UnreadableError } from '../host.js';
import type { Message, MessageHead } from './session.js';

// The database also holds the user's credentials. It is opened read-only and in place, since the newest rows may be
// only in its log, and queries name only the tables of sessions, and two keys of the table kv.

const BUSY_MS = 2000;

/** A message, joined with one of its parts if it has any. */
export interface MessageRow extends MessageHead {
  info: string;
  partId: string | null;
  part: string | null;
}

export function openReadOnly(file: string): Database {
  try {
    const db = openDatabase(file, { readonly: true, fileMustExist: true, timeout: BUSY_MS });
    // `writable_schema` lets SQLite read a truncated file up to the damage. The connection is still read-only.
    db.unsafeMode(true).exec('PRAGMA writable_schema = ON');
    return db;
  } catch (error) {
    throw explainError(error, file);
  }
}

export function withDatabase<T>(file: string, use: (db: Database) => T): T {
  const db = openReadOnly(file);
  try {
    return use(db);
  } catch (error) {
    throw explainError(error, file, db);
  } finally {
    db.close();
  }
}

/** Like `withDatabase`, but undefined if there is no database or it cannot be read. */
export function tryDatabase<T>(file: string | undefined, use: (db: Database) => T): T | undefined {
  try {
    return file === undefined ? undefined : withDatabase(file, use);
  } catch (error) {
    if (error instanceof UnreadableError) return undefined;
    throw error;
  }
}

/** The names of the tables and indexes. */
export function listNames(db: Database): string[] {
  return db.prepare<[], string>('SELECT name FROM sqlite_master').pluck().all();
}

/** Groups rows into messages. At a damaged page it stops, and keeps what it has read. */
export function* gatherMessages(
  db: Database,
  session: string,
  first: MessageHead,
  queryRows: () => Iterable<MessageRow>,
): Generator<Message, void> {
  const notJson = (row: string): string => `the row ${row} is not valid JSON`;
  let message: Message | undefined;
  try {
    for (const { id, created, ...row } of queryRows()) {
      if (message?.id !== id) {
        if (message) yield message;
        const info = tryParse(row.info);
        message = { id, created, info: obj(info), parts: [], broken: isObject(info) ? [] : [notJson(id)] };
      }
      const part = tryParse(row.part ?? undefined);
      if (isObject(part)) message.parts.push({ id: row.partId, ...part });
      else if (row.partId !== null) message.broken.push(notJson(row.partId));
    }
  } catch (error) {
    if (!isCorruption(error)) throw explainError(error, db.name, db);
    message ??= { id: first.id, created: first.created, info: {}, parts: [], broken: [] };
    message.broken.push(`session ${session} is cut short at ${message.id}: ${errorMessage(error)}`);
  }
  if (message) yield message;
}

export function isCorruption(error: unknown): boolean {
  return errorCode(error).startsWith('SQLITE_CORRUPT');
}

/** Turns a SQLite error into an `UnreadableError`. A rejected query means that the schema is unknown. */
export function explainError(error: unknown, file: string, db?: Database): unknown {
  if (!errorCode(error).startsWith('SQLITE_')) return error;
  if (errorCode(error) !== 'SQLITE_ERROR' || !db) return new UnreadableError(`${file}: ${errorMessage(error)}`);
  return unknownLayout(db, errorMessage(error));
}

export function unknownLayout(db: Database, cause: string): UnreadableError {
  let writer = 'an unknown version of OpenCode';
  try {
    const table = listSessionTables(db).at(-1) ?? 'session';
    const version = db.prepare<[], string>(`SELECT version FROM ${table} ORDER BY rowid DESC`).pluck().get();
    if (version) writer = `OpenCode ${version}`;
  } catch {
    // That table has changed too.
  }
  return new UnknownLayoutError(
    `${db.name}: written by ${writer}, in a layout that memoryctl does not know (${cause})`,
  );
}

/** One for each major version that has used the database, oldest first. An upgrade leaves the older ones in place. */
export function listSessionTables(db: Database): string[] {
  return listNames(db)
    .filter((name) => /^session(?:_v\d+)?$/.test(name))
    .sort();
}
