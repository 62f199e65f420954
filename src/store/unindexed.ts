/** The queue of records that must be indexed again. `sync` processes it. */
import type { Store } from './store.js';

export interface Unindexed {
  record: number;
  /** 1 if its words are known to be out of date, as after a wipe. 0 if it was only indexed with older secret patterns. */
  wiped: number;
}

export function queueWiped(store: Store, key: number): void {
  store.run('REPLACE INTO unindexed VALUES (?, 1)', key);
}

export function queueAllRecords(store: Store): void {
  store.run('INSERT OR IGNORE INTO unindexed SELECT key, 0 FROM records');
}

export function listUnindexed(store: Store, limit: number): Unindexed[] {
  return store.all('SELECT record, wiped FROM unindexed LIMIT ?', limit);
}

export function dequeue(store: Store, key: number): void {
  store.run('DELETE FROM unindexed WHERE record = ?', key);
}
