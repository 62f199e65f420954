/**
 * An upgrade to OpenCode 2 copies each session into the new tables and leaves the old ones. The copies lose pruned
 * outputs, clones' markers and the times of summaries, so copied messages are read from the old tables.
 */
import type { Database } from 'better-sqlite3';
import { str } from '../../core/json.js';
import { listNames } from './connection.js';
import type { Message, MessageHead, Messages, Session } from './session.js';
import { readMessagesV1 } from './tables-v1.js';

/** The session of OpenCode 1 that this one is, or was forked from in OpenCode 2. */
const ORIGIN = `WITH RECURSIVE line(id) AS (
    VALUES (?) UNION SELECT fork_session_id FROM session_v2 JOIN line USING (id)
  ) SELECT id FROM line JOIN session USING (id) LIMIT 1`;
/** A fork gives its copies new ids, and keeps their numbers and times. */
const COPIES = `SELECT own.id, old.id FROM session_message own
  JOIN session_message copy ON copy.session_id = ? AND copy.seq = own.seq AND copy.time_created = own.time_created
  JOIN message old ON old.id = copy.id WHERE own.session_id = ? ORDER BY own.seq`;
const SUMMARY = `SELECT id FROM message WHERE session_id = ? AND time_created >= ? AND json_valid(data)
  AND data ->> 'parentID' = ? AND data ->> 'summary' ORDER BY time_created, id LIMIT 1`;

interface Head extends MessageHead {
  source: Messages;
  /** In the outline of its source. */
  index: number;
}

export function withOriginals(db: Database, id: string, session: Session): Session {
  const origin = db.prepare<[string], string>(ORIGIN).pluck().get(id);
  if (origin === undefined) return session;
  const originals = new Map(db.prepare<[string, string], [string, string]>(COPIES).raw().all(origin, id));
  const old = readMessagesV1(db, origin);
  const [oldHeads, newHeads] = [listHeads(old), listHeads(session)];
  const own = newHeads.slice(newHeads.findLastIndex((head) => originals.has(head.id)) + 1);

  // What follows the last copy in the old tables was undone in OpenCode 2, or lies past the point of a fork.
  const lastCopied = [...originals.values()].at(-1);
  const last = oldHeads.find((head) => head.id === lastCopied);
  const summary = last && db.prepare<unknown[], string>(SUMMARY).pluck().get(origin, last.created, last.id);
  const end = oldHeads.findIndex((head) => head.id === (summary ?? last?.id)) + 1;
  // OpenCode 1 can also have gone on with the session since.
  const wentOnAt = own.find((head) => head.created > (last?.created ?? 0))?.created ?? 0;
  const since = Math.min(wentOnAt, readUpgradeTime(db) ?? Infinity);
  const later = origin === id ? oldHeads.slice(end).filter((head) => head.created > since) : [];
  const rest = later.length > 0 ? [...own, ...later].sort((a, b) => a.created - b.created) : own;
  const outline = [...oldHeads.slice(0, end), ...rest];

  const toOriginal = (message: unknown): unknown => originals.get(str(message) ?? '') ?? message;
  return {
    ...session,
    revert: { ...session.revert, messageID: toOriginal(session.revert.messageID) },
    outline,
    *messagesFrom(index) {
      for (const message of readInBatches(outline.slice(index)))
        yield { ...message, info: { ...message.info, keepID: toOriginal(message.info.keepID) } };
    },
  };
}

function readUpgradeTime(db: Database): number | undefined {
  if (!listNames(db).includes('kv')) return undefined;
  return db.prepare<[], number>("SELECT time_updated FROM kv WHERE key = 'migration.v1-v2'").pluck().get();
}

function listHeads(source: Messages): Head[] {
  return source.outline.map(({ id, created }, index) => ({ id, created, source, index }));
}

/** Reads each run of messages that follow each other in one source with one query. */
function* readInBatches(heads: Head[]): Generator<Message, void> {
  let next = 0;
  for (let first = heads[0]; first; first = heads[next]) {
    const start = next;
    for (const message of first.source.messagesFrom(first.index)) {
      if (message.id !== heads[next]?.id || heads[next]?.source !== first.source) break;
      next++;
      yield message;
    }
    if (next === start) return;
  }
}
