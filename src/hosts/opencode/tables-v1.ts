/** The tables of OpenCode 1: session, message and part. */
import type { Database } from 'better-sqlite3';
import { obj, objects, str, tryParse, type Json } from '../../core/json.js';
import { gatherMessages, listNames, type MessageRow } from './connection.js';
import type { MessageHead, Messages, Session } from './session.js';

const WEEK_MS = 7 * 86_400_000;

/**
 * The query for each session's stamp, a value that changes whenever the session does. `time_updated` misses some
 * writes, so the last message is included, and its parts if it is recent enough to change. Undefined if the indexes
 * that make this fast are missing.
 */
export function stampQueryV1(names: string[]): string | undefined {
  if (!['message_session_time_created_id_idx', 'part_message_id_id_idx'].every((name) => names.includes(name)))
    return undefined;
  return `SELECT id, directory, time_updated, concat_ws(':', time_updated, octet_length(revert), (
    SELECT iif(time_created < (SELECT max(time_updated) FROM session) - ${WEEK_MS}, id, concat(id, (
      SELECT concat(max(time_updated), '+', sum(octet_length(data))) FROM part WHERE message_id = message.id
    ), time_updated)) FROM message WHERE session_id = s.id ORDER BY time_created DESC, id DESC LIMIT 1
  )) AS stamp FROM session s`;
}

export function readSessionV1(db: Database, id: string): Session {
  const row = db.prepare<[string], Json>('SELECT * FROM session WHERE id = ?').get(id) ?? {};
  const unread = "SELECT 1 FROM session_message WHERE session_id = ? AND type NOT LIKE '%switched' LIMIT 1";
  return {
    ...readSessionRow(row),
    ...readMessagesV1(db, id),
    hasUnreadRows: listNames(db).includes('session_message') && db.prepare(unread).get(id) !== undefined,
  };
}

/** OpenCode 2 has the same columns. */
export function readSessionRow(row: Json): Omit<Session, keyof Messages> {
  return {
    cwd: str(row.directory),
    title: str(row.title),
    parent: str(row.parent_id),
    version: str(row.version),
    revert: obj(tryParse(str(row.revert))),
    unattended: deniesQuestions(tryParse(str(row.permission))),
  };
}

export function deniesQuestions(rules: unknown): boolean {
  return objects(rules).some(({ permission, action }) => permission === 'question' && action === 'deny');
}

export function readMessagesV1(db: Database, session: string): Messages {
  const heads = 'SELECT id, time_created AS created FROM message WHERE session_id = ? ORDER BY time_created, id';
  const rows = `SELECT m.id, m.time_created AS created, m.data AS info, p.id AS partId, p.data AS part
    FROM message m LEFT JOIN part p ON p.message_id = m.id
    WHERE m.session_id = ? AND (m.time_created, m.id) >= (?, ?) ORDER BY m.time_created, m.id, p.id`;
  const outline = db.prepare<[string], MessageHead>(heads).all(session);
  return {
    outline,
    messagesFrom: (index) => {
      const first = outline[index];
      if (!first) return [];
      return gatherMessages(db, session, first, () =>
        db.prepare<unknown[], MessageRow>(rows).iterate(session, first.created, first.id),
      );
    },
  };
}

/** The newest message that a user sent, in any session. */
export function readLastPrompt(db: Database): Json {
  const sql = 'SELECT data FROM message WHERE data LIKE \'%"role":"user"%\' ORDER BY rowid DESC LIMIT 1';
  return obj(tryParse(db.prepare<[], string>(sql).pluck().get()));
}
