/** Every command runs these queries first, so they return only keys: there may be thousands of threads. */
import { selectKeys } from './search.js';
import type { Store } from './store.js';
import { PROJECT_THREADS } from './workspaces.js';

/** The threads of a workspace's project. */
export function listThreadKeys(store: Store, workspace: string): number[] {
  return selectKeys(store, `SELECT thread AS key FROM (${PROJECT_THREADS})`, { workspace });
}

/** The threads with one of these ids, most recently active first. */
export function threadKeysWithId(store: Store, ids: string[]): number[] {
  const sql = 'SELECT key FROM threads WHERE id IN (SELECT value FROM json_each(?)) ORDER BY active_at DESC, key DESC';
  return store.column(sql, JSON.stringify(ids));
}
