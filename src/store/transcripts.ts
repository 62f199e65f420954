import type { Json } from '../core/json.js';
import type { ThreadKey } from '../core/records.js';
import type { Store } from './store.js';

/** What is known of a host's transcript without opening it. */
export interface Seen extends ThreadKey {
  /** Null until the transcript says where it was started. */
  workspace: string | null;
  /** Its files' sizes and times when it was last read; null if it has only been glanced at. */
  signature: string | null;
}

export function seenTranscripts(store: Store): Seen[] {
  return store.all('SELECT host, id, workspace, signature FROM transcripts');
}

export function readingOf(store: Store, { host, id }: ThreadKey): { signature: string | null; cursor: string | null } {
  const sql = 'SELECT signature, cursor FROM transcripts WHERE host = ? AND id = ?';
  return store.get(sql, host, id) ?? { signature: null, cursor: null };
}

export function saveGlance(store: Store, { host, id }: ThreadKey, workspace: string): void {
  const sql =
    'INSERT INTO transcripts (host, id, workspace) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET workspace = excluded.workspace';
  store.run(sql, host, id, workspace);
}

export function saveReading(
  store: Store,
  { host, id }: ThreadKey,
  signature: string | null,
  cursor: Json | null,
): void {
  store.run(
    `INSERT INTO transcripts (host, id, signature, cursor) VALUES (?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET signature = excluded.signature, cursor = excluded.cursor`,
    host,
    id,
    signature,
    cursor && JSON.stringify(cursor),
  );
}

/** The transcript is then read from its start again. */
export function dropReading(store: Store, { host, id }: ThreadKey): void {
  store.run('UPDATE transcripts SET signature = NULL, cursor = NULL WHERE host = ? AND id = ?', host, id);
}

export function dropReadings(store: Store): void {
  store.run('DELETE FROM transcripts');
}

/** Of the transcripts that were passed over because they were forgotten or excluded. */
export function dropBarredReadings(store: Store): void {
  store.run(`DELETE FROM transcripts WHERE cursor LIKE '{"bar":%'`);
}
