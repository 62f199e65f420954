import type { Store } from './store.js';

/** The hosts of a thread and of every thread whose history it continues, as a fork or a clone. */
export function listAncestorHosts(store: Store, thread: number): string[] {
  const sql = `WITH RECURSIVE line (key, host, base) AS (
      SELECT key, host, base FROM threads WHERE key = ?
      UNION SELECT threads.key, threads.host, threads.base FROM line
        JOIN threads ON threads.id = line.base ->> '$.thread.id' AND threads.host = line.base ->> '$.thread.host')
    SELECT DISTINCT host FROM line`;
  return store.column<string>(sql, thread);
}
