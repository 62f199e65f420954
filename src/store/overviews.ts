import type { Store } from './store.js';

/** The cached overviews of these threads as JSON, in order; null where none is cached. */
export function cachedOverviews(store: Store, threads: number[]): (string | null)[] {
  const sql = 'SELECT (SELECT overview FROM overviews WHERE thread = value) FROM json_each(?)';
  return store.column<string | null>(sql, JSON.stringify(threads));
}

export function cacheOverview(store: Store, thread: number, overview: string): void {
  store.run('REPLACE INTO overviews VALUES (?, ?)', thread, overview);
}
