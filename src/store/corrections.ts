/** Queries for correcting records that an earlier release imported. */
import type { ThreadKey } from '../core/records.js';
import { listEntries, listPlaces, replaceEntries, type Entry } from './entries.js';
import { scanRecords, type Stored } from './records.js';
import type { Store } from './store.js';

/** The migration to format 5 sets this, and it is cleared once the user's messages have been checked. */
export const UNCHECKED_MESSAGES = 'unchecked user messages';

/** The user's messages in threads of these hosts. The store may be written to meanwhile. */
export function listUserMessages(store: Store, hosts: string[]): Generator<Stored, void> {
  const condition = `+tag = 'user' AND EXISTS (SELECT 1 FROM entries JOIN threads ON threads.key = thread
    WHERE record = records.key AND host IN (SELECT value FROM json_each(?)))`;
  return scanRecords(store, condition, JSON.stringify(hosts));
}

/** Inserts each list of records directly after the record that is its key, in every thread that has that record. */
export function insertAfterRecords(store: Store, followers: Map<number, number[]>): void {
  const threads = new Set([...followers.keys()].flatMap((key) => listPlaces(store, key).map((place) => place.thread)));
  for (const thread of threads) {
    const before = listEntries(store, thread);
    const after = before.flatMap((entry): Entry[] => [
      entry,
      ...(followers.get(entry.record) ?? []).map((record) => ({ ...entry, record })),
    ]);
    replaceEntries(store, thread, before, after);
  }
}

/** The version of the reader that last read the thread's whole transcript. Undefined if that is not known. */
export function findReaderVersion(store: Store, { host, id }: ThreadKey): number | undefined {
  const sql = 'SELECT reader FROM threads WHERE id = ? AND host = ?';
  return store.get<{ reader: number | null }>(sql, id, host)?.reader ?? undefined;
}

/** Also unlinks the forks and clones of the thread, so that they copy its history again, which may have grown. */
export function saveReaderVersion(store: Store, thread: number, version: number): void {
  store.run('UPDATE threads SET reader = ? WHERE key = ?', version, thread);
  const first = 'SELECT record FROM entries WHERE thread = ? AND live ORDER BY position LIMIT 1';
  const sharing = `SELECT thread FROM entries WHERE record = (${first})`;
  store.run(`UPDATE threads SET linked = 0 WHERE base IS NOT NULL AND key IN (${sharing})`, thread);
}
