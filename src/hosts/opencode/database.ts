import fs from 'node:fs';
import path from 'node:path';
import type { Database } from 'better-sqlite3';
import { int, str, type Json } from '../../core/json.js';
import { readBytes } from '../../io/chunks.js';
import { UnreadableError, type OnUnreadable, type Transcript } from '../host.js';
import {
  explainError,
  isCorruption,
  listNames,
  listSessionTables,
  tryDatabase,
  unknownLayout,
  withDatabase,
} from './connection.js';
import type { Session } from './session.js';
import { readSessionV1, stampQueryV1 } from './tables-v1.js';
import { readSessionV2, stampQueryV2 } from './tables-v2.js';
import { withOriginals } from './upgraded.js';

const STAMP_QUERIES: Record<string, typeof stampQueryV1> = { session: stampQueryV1, session_v2: stampQueryV2 };

export function holdsSessions(file: string): boolean {
  if (readBytes(file, 0, 15).toString() !== 'SQLite format 3') return false;
  // The limit stops the scan before the later pages of the schema, which may be lost.
  const sql = 'SELECT name FROM sqlite_master WHERE name IN (?, ?) LIMIT 2';
  const pairs = [
    ['session', 'message'],
    ['session_v2', 'session_message'],
  ];
  return tryDatabase(file, (db) => pairs.some((pair) => db.prepare(sql).all(pair).length === 2)) ?? false;
}

/** A session that an upgrade has copied is listed once. A table that cannot be read does not hide the others. */
export function listSessions(file: string, onUnreadable?: OnUnreadable): Transcript[] {
  const sessions = new Map<string, Transcript>();
  withDatabase(file, (db) => {
    const tables = listSessionTables(db);
    if (tables.length === 0 && listNames(db).length > 0) throw unknownLayout(db, 'no table of sessions');
    for (const table of tables) {
      try {
        for (const row of listStamps(db, table)) {
          const id = String(row.id);
          const stamp = `${sessions.get(id)?.stamp ?? ''}${String(row.stamp)}`;
          const changedAt = int(row.time_updated);
          sessions.set(id, { host: 'opencode', id, files: [file], cwd: str(row.directory), stamp, changedAt });
        }
      } catch (error) {
        const explained = explainError(error, file, db);
        if (!(explained instanceof UnreadableError)) throw explained;
        onUnreadable?.(file, explained);
      }
    }
  });
  return [...sessions.values()];
}

/** Call inside a transaction, so that all of it is read from one snapshot, whatever OpenCode writes meanwhile. */
export function readStoredSession(db: Database, id: string): Session {
  const tables = listSessionTables(db);
  const newer = tables.includes('session_v2') ? readSessionV2(db, id) : undefined;
  const session = newer && tables.includes('session') ? withOriginals(db, id, newer) : newer;
  return { ...(session ?? readSessionV1(db, id)), dataFolder: path.dirname(db.name) };
}

/** Whether OpenCode 2 has opened the database since OpenCode 1 last wrote a session to it. */
export function isUsedByV2(db: Database): boolean {
  const tables = listSessionTables(db);
  if (!tables.includes('session_v2') || !tables.includes('session')) return tables.includes('session_v2');
  const lastWrite = (table: string): string => `(SELECT coalesce(max(time_updated), 0) FROM ${table})`;
  const sql = `SELECT ${lastWrite('session_v2')} >= ${lastWrite('session')}`;
  return db.prepare(sql).pluck().get() === 1;
}

function listStamps(db: Database, table: string): Json[] {
  const stampQuery = STAMP_QUERIES[table];
  if (!stampQuery) throw unknownLayout(db, `the table ${table}`);
  try {
    const sql = stampQuery(listNames(db));
    if (sql) return db.prepare<[], Json>(sql).all();
  } catch (error) {
    if (!isCorruption(error)) throw error;
  }
  // With a damaged page, or without the indexes, any write counts as a change to every session.
  const files = [db.name, `${db.name}-wal`].map((each) => fs.statSync(each, { throwIfNoEntry: false }));
  const stamp = files.map((stats) => (stats?.size ? `${stats.size}:${stats.mtimeMs}` : '')).join();
  return db.prepare<[string], Json>(`SELECT id, directory, ? AS stamp FROM ${table}`).all(stamp);
}
