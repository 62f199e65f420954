/** Every command asks these before its work, so none of them reads a row for each of thousands of threads. */
import { keysOf } from './search.js';
import type { Store } from './store.js';

export function threadKeysIn(store: Store, workspace: string): number[] {
  return keysOf(store, 'SELECT thread AS key FROM workspaces WHERE workspace = @workspace', { workspace });
}

/** The threads with one of these ids, most recently active first. */
export function threadKeysWithId(store: Store, ids: string[]): number[] {
  const sql = 'SELECT key FROM threads WHERE id IN (SELECT value FROM json_each(?)) ORDER BY active_at DESC, key DESC';
  return store.all<{ key: number }>(sql, JSON.stringify(ids)).map((row) => row.key);
}
