import type { Json } from '../core/json.js';
import type { ThreadKey } from '../core/records.js';
import type { Store } from './store.js';

/** What is known of a host's transcript without opening it. */
export interface Seen {
  /** Null until the transcript says where it was started. */
  workspace: string | null;
  /** Its files' sizes and times when it was last read; null if it has only been glanced at. */
  signature: string | null;
}

/** A host's transcripts by id. As one JSON value, thousands of rows are read several times faster. */
export function seenTranscripts(store: Store, host: string): Map<string, Seen> {
  const sql = `SELECT json_group_array(json_array(id, json_object('workspace', workspace, 'signature', signature))) AS seen
    FROM transcripts WHERE host = ?`;
  return new Map(JSON.parse(store.get<{ seen: string }>(sql, host)?.seen ?? '[]') as [string, Seen][]);
}

/** The ids of a host's threads that belong to the workspace. */
export function attachedIds(store: Store, host: string, workspace: string): string[] {
  const sql = `SELECT json_group_array(id) AS ids FROM workspaces CROSS JOIN threads ON key = thread
    WHERE workspace = ? AND host = ?`;
  return JSON.parse(store.get<{ ids: string }>(sql, workspace, host)?.ids ?? '[]') as string[];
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
