import type { Store } from './store.js';

/** The cached overviews of these threads as JSON, in order; null where there is none. A change to a thread drops its own. */
export function cachedOverviews(store: Store, threads: number[]): (string | null)[] {
  const sql = 'SELECT (SELECT overview FROM overviews WHERE thread = value) FROM json_each(?)';
  return store.arrays<[string | null]>(sql, JSON.stringify(threads)).map(([overview]) => overview);
}

export function cacheOverview(store: Store, thread: number, overview: string): void {
  store.run('REPLACE INTO overviews VALUES (?, ?)', thread, overview);
}
