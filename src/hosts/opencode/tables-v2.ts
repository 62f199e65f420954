/** The tables of OpenCode 2: session_v2, session_message and, from 2.2 on, session_part. */
import type { Database } from 'better-sqlite3';
import { int, obj, str, tryParse, type Json } from '../../core/json.js';
import { gatherMessages, listNames, type MessageRow } from './connection.js';
import { convertMessage, findObjective, READ_TYPES } from './convert-v2.js';
import type { MessageHead, Messages, Session } from './session.js';
import { readSessionRow } from './tables-v1.js';

/** A plugin's keys start with its name, as four hex digits for each character. */
const GOAL_KEY = `plugin:${Buffer.from('opencode.goal', 'utf16le').swap16().toString('hex')}:session:`;

/** Undefined without the index that makes it quick. */
export function stampQueryV2(names: string[]): string | undefined {
  if (!names.includes('session_message_session_seq_idx')) return undefined;
  const parts = `(SELECT concat(max(time_updated), '+', sum(octet_length(data))) FROM session_part
    WHERE message_id = m.id)`;
  const goal = `(SELECT time_updated FROM kv WHERE key = '${GOAL_KEY}' || s.id)`;
  return `SELECT id, directory, time_updated, concat_ws(':', time_updated, substr(revert, 1, 60), (
    SELECT concat_ws(':', seq, time_updated, octet_length(data), ${names.includes('session_part') ? parts : 'NULL'})
    FROM session_message m WHERE session_id = s.id ORDER BY seq DESC LIMIT 1
  ), ${names.includes('kv') ? goal : 'NULL'}) AS stamp FROM session_v2 s`;
}

/** Undefined if OpenCode 2 does not have the session. */
export function readSessionV2(db: Database, id: string): Session | undefined {
  const row = db.prepare<[string], Json>('SELECT * FROM session_v2 WHERE id = ?').get(id);
  if (!row) return undefined;
  const facts = readSessionRow(row);
  return { ...facts, ...readMessagesV2(db, id, facts.cwd), endedGoal: readEndedGoal(db, id) };
}

function readMessagesV2(db: Database, session: string, cwd: string | undefined): Messages {
  const filter = `m.session_id = ? AND m.type IN ('${READ_TYPES.join("', '")}')`;
  const heads = `SELECT id, time_created AS created, type, seq FROM session_message m WHERE ${filter} ORDER BY seq`;
  const outline = db.prepare<[string], MessageHead & { type: string; seq: number }>(heads).all(session);
  const byId = new Map(outline.map((head) => [head.id, head]));
  const columns = 'm.id, m.time_created AS created, m.data AS info';
  const rows = listNames(db).includes('session_part')
    ? `SELECT ${columns}, p.message_id || '/' || p.ordinal AS partId, p.data AS part
       FROM session_message m LEFT JOIN session_part p ON p.message_id = m.id
       WHERE ${filter} AND m.seq >= ? ORDER BY m.seq, p.ordinal`
    : `SELECT ${columns}, NULL AS partId, NULL AS part FROM session_message m
       WHERE ${filter} AND m.seq >= ? ORDER BY m.seq`;
  // The session's row names only the folder that it was last moved to.
  const moves = db
    .prepare<[string], { seq: number; data: string }>(
      "SELECT seq, data FROM session_message WHERE session_id = ? AND type = 'location-switched' ORDER BY seq",
    )
    .all(session)
    .map(({ seq, data }) => ({ seq, from: str(obj(obj(obj(tryParse(data)).previous).location).directory) }));
  return {
    outline,
    *messagesFrom(index) {
      const first = outline[index];
      if (!first) return;
      const queryRows = (): Iterable<MessageRow> => db.prepare<unknown[], MessageRow>(rows).iterate(session, first.seq);
      for (const message of gatherMessages(db, session, first, queryRows)) {
        const { type, seq } = byId.get(message.id) ?? first;
        yield convertMessage(type, message, moves.find((move) => move.seq > seq)?.from ?? cwd);
      }
    },
  };
}

/** No message tells that a goal was reached, paused or cleared. Only its stored status does. */
function readEndedGoal(db: Database, session: string): Session['endedGoal'] {
  if (!listNames(db).includes('kv')) return undefined;
  const lastOrder = `SELECT time_created AS since, data FROM session_message
    WHERE session_id = ? AND type IN ('user', 'synthetic') AND data LIKE '%"source":"goal"%' ORDER BY seq DESC LIMIT 1`;
  const order = db.prepare<[string], { since: number; data: string }>(lastOrder).get(session);
  const objective = findObjective(obj(tryParse(order?.data)));
  if (!order || objective === undefined) return undefined;
  const stored = db
    .prepare<[string], string>('SELECT value FROM kv WHERE key = ?')
    .pluck()
    .get(GOAL_KEY + session);
  const { status, updatedAt } = obj(tryParse(stored));
  if (status === 'active') return undefined;
  const ended = { objective, since: order.since, at: int(updatedAt) ?? order.since };
  if (status === undefined) return { ...ended, status: 'cleared' };
  return { ...ended, status: status === 'paused' ? 'paused' : 'complete' };
}
