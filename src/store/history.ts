import type { MemoryRecord, PlacedState, StateRecord } from '../core/records.js';
import { fromRow, type RecordRow, type Stored } from './records.js';
import { MAY_OPEN_TURN } from './schema.js';
import type { Store } from './store.js';

/** A record at its position in a thread. */
export interface Positioned<R extends MemoryRecord = MemoryRecord> extends Stored<R> {
  position: number;
}

export interface NumberedState extends PlacedState {
  key: number;
  position: number;
}

export interface Span {
  /** Positions, both exclusive. */
  after?: number;
  before?: number;
  tags?: readonly string[];
  limit?: number;
  /** Take the last `limit` records instead of the first. The result is oldest first either way. */
  last?: boolean;
}

/** A stretch of a thread's live history, oldest first. */
export function readHistory<R extends MemoryRecord = MemoryRecord>(
  store: Store,
  thread: number,
  span: Span = {},
): Positioned<R>[] {
  const { after = -1, before = Number.MAX_SAFE_INTEGER, tags, limit = -1, last } = span;
  // The `+` before `@limit` stops SQLite from planning the statement again for each value.
  const rows = store.all<RecordRow & { position: number }>(
    `SELECT position, records.* FROM entries CROSS JOIN records ON key = record
     WHERE thread = @thread AND live AND position > @after AND position < @before
       AND (@tags IS NULL OR tag IN (SELECT value FROM json_each(@tags)))
     ORDER BY position ${last ? 'DESC' : ''} LIMIT +@limit`,
    { thread, after, before, limit, tags: tags ? JSON.stringify(tags) : null },
  );
  return (last ? rows.reverse() : rows).map((row) => ({ ...(fromRow(row) as Stored<R>), position: row.position }));
}

/** A thread's live states. Each has its host's window number, or else the previous state's number plus one. */
export function readNumberedStates(store: Store, thread: number): NumberedState[] {
  const rows = store.all<RecordRow & { position: number }>(
    `SELECT position, records.* FROM entries INDEXED BY state_entries CROSS JOIN records ON key = record
     WHERE thread = ? AND is_state AND live ORDER BY position`,
    thread,
  );
  let previous = 0;
  return rows.map((row) => {
    const state = fromRow(row).record as StateRecord;
    const isNumbered = state.kind !== 'merged' && !state.made;
    // A host that starts counting again (a clone, an upgrade) must not give two states one number.
    if (isNumbered) previous = Math.max(state.window ?? 0, previous + 1);
    return { state, number: isNumbered ? previous : null, key: row.key, position: row.position };
  });
}

/** For each thread, its number of compactions and, if it has no title, its first request. */
export function readOverviewRows(store: Store, threads: number[]): [states: number, opening: string | null][] {
  const states = `SELECT count(*) FROM entries INDEXED BY state_entries CROSS JOIN records ON records.key = record
    WHERE thread = value AND is_state AND live AND fields ->> 'kind' <> 'merged' AND fields -> 'made' IS NULL`;
  const opening = `SELECT text FROM entries CROSS JOIN records INDEXED BY turn_openers ON records.key = record
    WHERE thread = value AND live AND ${MAY_OPEN_TURN}
      AND (tag IN ('user', 'task', 'goal') OR (tag = 'plan' AND fields ->> 'status' = 'approved'))
    ORDER BY position LIMIT 1`;
  const sql = `SELECT (${states}), iif((SELECT title FROM threads WHERE threads.key = value) IS NULL, (${opening}), NULL)
    FROM json_each(?)`;
  return store.arrays(sql, JSON.stringify(threads));
}
