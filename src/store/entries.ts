import { BUNDLE_HOST } from '../core/records.js';
import type { Store } from './store.js';

/** A record's place in a thread. Its position is its index in the thread's list. */
export interface Entry {
  record: number;
  live: number;
  isState: number;
}

export interface Place {
  thread: number;
  position: number;
  live: number;
}

export function listEntries(store: Store, thread: number): Entry[] {
  return store.all('SELECT record, live, is_state AS isState FROM entries WHERE thread = ? ORDER BY position', thread);
}

/** Writes `after` in place of `before`, touching only the entries from the first difference on. */
export function replaceEntries(store: Store, thread: number, before: Entry[], after: Entry[]): void {
  let first = 0;
  while (
    first < before.length &&
    before[first]?.record === after[first]?.record &&
    before[first]?.live === after[first]?.live
  )
    first++;
  store.run('DELETE FROM entries WHERE thread = ? AND position >= ?', thread, first);
  // One statement for all, with each entry packed into one number, is several times faster than one for each.
  const packed = after.slice(first).map(({ record, live, isState }) => record * 4 + live * 2 + isState);
  const sql = 'INSERT INTO entries SELECT ?, ? + key, value >> 2, (value >> 1) & 1, value & 1 FROM json_each(?)';
  store.run(sql, thread, first, JSON.stringify(packed));
}

export function appendEntry(store: Store, thread: number, record: number): void {
  const next = 'SELECT coalesce(max(position) + 1, 0) FROM entries WHERE thread = @thread';
  store.run(`INSERT INTO entries VALUES (@thread, (${next}), @record, 1, 0)`, { thread, record });
}

/** A record's entries: live ones first, and among them original threads before forks, clones and bundles. */
export function listPlaces(store: Store, record: number): Place[] {
  return store.all(
    `SELECT thread, position, live FROM entries JOIN threads ON key = thread WHERE record = ?
     ORDER BY live DESC, host = '${BUNDLE_HOST}', clone_of IS NOT NULL, base IS NOT NULL, key`,
    record,
  );
}
