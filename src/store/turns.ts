/** Finds the turn around a record from its neighbouring entries, without reading the thread. */
import { MAY_OPEN_TURN } from './schema.js';
import type { Store } from './store.js';

/** A turn's positions in its thread: that of its request, and that of the next turn's. */
export interface TurnSpan {
  thread: number;
  start: number;
  end: number;
}

/** A turn that began or ends more than this many entries away is not looked for. */
const REACH = 3000;
/** The rule of `splitTurns`, with "the last turn has ended" read as "the agent's message came just before". */
const OPENS_TURN = `(tag IN ('user', 'task') OR (
  (tag = 'notice' OR (tag IN ('plan', 'goal') AND fields ->> 'status' IN ('approved', 'active')))
  AND coalesce((SELECT tag = 'assistant' FROM entries AS prior CROSS JOIN records ON key = prior.record
    WHERE prior.thread = own.thread AND prior.position < own.position AND prior.live AND NOT prior.is_state
    ORDER BY prior.position DESC LIMIT 1), TRUE)))`;
const OPENERS = `SELECT position FROM entries AS own CROSS JOIN records INDEXED BY turn_openers ON key = record
  WHERE thread = @thread AND live AND ${MAY_OPEN_TURN} AND ${OPENS_TURN}`;

/** Undefined if no request comes before the position, or if the turn is too long to tell where it ends. */
export function findTurnSpan(store: Store, thread: number, position: number): TurnSpan | undefined {
  const find = (sql: string): number | undefined =>
    store.get<{ position: number }>(sql, { thread, position })?.position;
  const start = find(
    `${OPENERS} AND position BETWEEN @position - ${REACH} AND @position ORDER BY position DESC LIMIT 1`,
  );
  if (start === undefined) return undefined;
  const end = find(
    `SELECT coalesce((${OPENERS} AND position BETWEEN @position + 1 AND @position + ${REACH} ORDER BY position LIMIT 1),
       (SELECT max(position) + 1 FROM entries WHERE thread = @thread)) AS position`,
  ) as number;
  return end > position + REACH ? undefined : { thread, start, end };
}

/** The user's first `limit` messages in a range of a thread, as they are stored: unmasked, and with no checksum compared. */
export function listRequests(
  store: Store,
  range: { thread: number; from: number; until: number; limit: number },
): { key: number; position: number; text: string }[] {
  return store.all(
    `SELECT key, position, text FROM entries CROSS JOIN records INDEXED BY turn_openers ON key = record
     WHERE thread = @thread AND live AND position >= @from AND position < @until AND ${MAY_OPEN_TURN} AND tag = 'user'
     ORDER BY position LIMIT @limit`,
    range,
  );
}

export interface PlacedKey {
  key: number;
  tag: string;
  at: number | null;
  thread: number;
  position: number;
}

/** Every live place of these records in these threads, or with null in any. */
export function listLivePlaces(store: Store, keys: number[], threads: number[] | null): PlacedKey[] {
  const rows = store.all<PlacedKey>(
    `SELECT records.key, tag, at, thread, position FROM json_each(?) AS wanted
     CROSS JOIN records ON records.key = wanted.value CROSS JOIN entries ON record = wanted.value AND live`,
    JSON.stringify(keys),
  );
  const chosen = threads && new Set(threads);
  return rows.filter(({ thread }) => chosen?.has(thread) ?? true);
}
