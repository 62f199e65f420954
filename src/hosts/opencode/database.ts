import fs from 'node:fs';
import path from 'node:path';
import type { Database } from 'better-sqlite3';
import { codeOf, messageOf } from '../../core/errors.js';
import { isObject, obj, str, tryParse, type Json } from '../../core/json.js';
import { readBytes } from '../../io/chunks.js';
import { openDatabase } from '../../io/sqlite.js';
import { UnreadableError, type Transcript } from '../host.js';
import type { Message, Session } from './session.js';

// The database also holds the user's credentials. It is opened read-only and in place, since the newest rows may be
// only in its log, and no query names a table but session, message, part and session_message.

const BUSY_MS = 2000;
const INDEXES = ['message_session_time_created_id_idx', 'part_message_id_id_idx'];

const WEEK_MS = 7 * 86_400_000;
/**
 * A session's own time does not move with each row, so its last message counts too. That message's parts cost a few
 * pages to look at, and can still be changing only if it is recent.
 */
const STAMPS = `SELECT id, directory, concat_ws(':', time_updated, octet_length(revert), (
    SELECT iif(time_created < (SELECT max(time_updated) FROM session) - ${WEEK_MS}, id, concat(id, (
      SELECT concat(max(time_updated), '+', sum(octet_length(data))) FROM part WHERE message_id = message.id
    ), time_updated)) FROM message WHERE session_id = s.id ORDER BY time_created DESC, id DESC LIMIT 1
  )) AS stamp FROM session s`;

interface Row {
  id: string;
  created: number;
  info: string;
  partId: string | null;
  part: string | null;
}

export function holdsSessions(file: string): boolean {
  if (readBytes(file, 0, 15).toString() !== 'SQLite format 3') return false;
  try {
    // The limit stops the scan before the later pages of the schema, which may be lost.
    const tables = "SELECT name FROM sqlite_master WHERE name IN ('session', 'message') LIMIT 2";
    return using(file, (db) => db.prepare(tables).all().length === 2);
  } catch (error) {
    if (error instanceof UnreadableError) return false;
    throw error;
  }
}

export function listSessions(file: string): Transcript[] {
  const rows = using(file, (db) => {
    const names = namesIn(db);
    if (names.length === 0) return [];
    try {
      if (INDEXES.every((name) => names.includes(name))) return db.prepare<[], Json>(STAMPS).all();
    } catch (error) {
      if (!codeOf(error).startsWith('SQLITE_CORRUPT')) throw error;
    }
    // With a damaged page, or in a layout that is not known, any write counts as a change to every session.
    const files = [file, `${file}-wal`].map((each) => fs.statSync(each, { throwIfNoEntry: false }));
    const stamp = files.map((stats) => (stats?.size ? `${stats.size}:${stats.mtimeMs}` : '')).join();
    return db.prepare<[string], Json>('SELECT id, directory, ? AS stamp FROM session').all(stamp);
  });
  return rows.map(({ id, directory, stamp }) => ({
    host: 'opencode',
    id: String(id),
    files: [file],
    cwd: str(directory),
    stamp: String(stamp),
  }));
}

/** The newest message that a user sent, in any session. */
export function lastPrompt(file: string): Json {
  const sql = 'SELECT data FROM message WHERE data LIKE \'%"role":"user"%\' ORDER BY rowid DESC LIMIT 1';
  return obj(tryParse(using(file, (db) => db.prepare<[], { data: string }>(sql).get()?.data)));
}

/** All of it is read from one snapshot, whatever OpenCode writes meanwhile. */
export function openSession(file: string, id: string): Session {
  const db = open(file);
  try {
    db.exec('BEGIN');
    const row = db.prepare<[string], Json>('SELECT * FROM session WHERE id = ?').get(id) ?? {};
    const outline = db
      .prepare<[string], Session['outline'][number]>(
        'SELECT id, time_created AS created FROM message WHERE session_id = ? ORDER BY time_created, id',
      )
      .all(id);
    const newer = "SELECT 1 FROM session_message WHERE session_id = ? AND type NOT LIKE '%switched' LIMIT 1";
    return {
      cwd: str(row.directory),
      title: str(row.title),
      parent: str(row.parent_id),
      version: str(row.version),
      outputs: path.join(path.dirname(file), 'tool-output'),
      revert: obj(tryParse(str(row.revert))),
      hasNewerRows: namesIn(db).includes('session_message') && db.prepare(newer).get(id) !== undefined,
      outline,
      messagesFrom: (index) => (outline[index] ? messagesOf(db, id, outline[index]) : []),
      close: () => db.close(),
    };
  } catch (error) {
    const explained = explain(error, file, db);
    db.close();
    throw explained;
  }
}

function* messagesOf(db: Database, session: string, first: Session['outline'][number]): Generator<Message, void> {
  const sql = `SELECT m.id, m.time_created AS created, m.data AS info, p.id AS partId, p.data AS part
    FROM message m LEFT JOIN part p ON p.message_id = m.id
    WHERE m.session_id = ? AND (m.time_created, m.id) >= (?, ?) ORDER BY m.time_created, m.id, p.id`;
  let message: Message | undefined;
  try {
    for (const row of db.prepare<[string, number, string], Row>(sql).iterate(session, first.created, first.id)) {
      if (message?.id !== row.id) {
        if (message) yield message;
        const info = tryParse(row.info);
        message = {
          id: row.id,
          created: row.created,
          info: obj(info),
          parts: [],
          broken: isObject(info) ? [] : [notJson(row.id)],
        };
      }
      const part = tryParse(row.part ?? undefined);
      if (isObject(part)) message.parts.push({ ...part, id: row.partId });
      else if (row.partId !== null) message.broken.push(notJson(row.partId));
    }
  } catch (error) {
    if (!codeOf(error).startsWith('SQLITE_CORRUPT')) throw explain(error, db.name, db);
    // What came before a damaged page is sound.
    message ??= { ...first, info: {}, parts: [], broken: [] };
    message.broken.push(`session ${session} is cut short at ${message.id}: ${messageOf(error)}`);
  }
  if (message) yield message;
}

function notJson(row: string): string {
  return `the row ${row} is not valid JSON`;
}

function namesIn(db: Database): string[] {
  return db.prepare<[], string>('SELECT name FROM sqlite_master').pluck().all();
}

function using<T>(file: string, use: (db: Database) => T): T {
  const db = open(file);
  try {
    return use(db);
  } catch (error) {
    throw explain(error, file, db);
  } finally {
    db.close();
  }
}

function open(file: string): Database {
  try {
    const db = openDatabase(file, { readonly: true, fileMustExist: true, timeout: BUSY_MS });
    // With this, SQLite reads a file that has lost its end as far as it goes. The connection still cannot write.
    db.unsafeMode(true).exec('PRAGMA writable_schema = ON');
    return db;
  } catch (error) {
    throw explain(error, file);
  }
}

/** A query that SQLite rejects means tables of another layout. */
function explain(error: unknown, file: string, db?: Database): unknown {
  if (!codeOf(error).startsWith('SQLITE_')) return error;
  if (codeOf(error) !== 'SQLITE_ERROR' || !db) return new UnreadableError(`${file}: ${messageOf(error)}`);
  let version = 'an unknown version of OpenCode';
  try {
    const newest = db.prepare<[], string>('SELECT version FROM session ORDER BY rowid DESC').pluck().get();
    if (newest) version = `OpenCode ${newest}`;
  } catch {
    // That table has changed too.
  }
  return new UnreadableError(
    `${file}: written by ${version}, in a layout that memoryctl does not know (${messageOf(error)})`,
  );
}
