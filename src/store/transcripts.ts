import type { Json } from '../core/json.js';
import type { ThreadKey } from '../core/records.js';
import type { Store } from './store.js';
import { withoutForgotten } from './wiping.js';

/**
 * By id, a host's transcripts whose workspace is known. One that is in these workspaces, by its start or because it was
 * imported there, has the signature of its last reading, or '' if it was never read. Any other has null. With no
 * workspaces, all are in. As one JSON value, thousands of rows are read several times faster.
 */
export function signaturesOf(
  store: Store,
  host: string,
  within?: { started: string[]; imported: string },
): Record<string, string | null> {
  const isWithin = `workspace IN (SELECT value FROM json_each(@started)) OR id IN
    (SELECT id FROM workspaces CROSS JOIN threads ON key = thread WHERE workspaces.workspace = @imported AND host = @host)`;
  const sql = `SELECT json_group_object(id, iif(${within ? isWithin : 1}, coalesce(signature, ''), NULL)) AS found
    FROM transcripts WHERE host = @host AND workspace IS NOT NULL`;
  const row = store.get<{ found: string }>(sql, { host, ...within, started: JSON.stringify(within?.started ?? []) });
  return Object.setPrototypeOf(JSON.parse(row?.found ?? '{}'), null) as Record<string, string | null>;
}

/** Where a transcript was started, if that has been looked up. */
export function glanceOf(store: Store, { host, id }: ThreadKey): string | undefined {
  const sql = 'SELECT workspace FROM transcripts WHERE host = ? AND id = ?';
  return store.get<{ workspace: string | null }>(sql, host, id)?.workspace ?? undefined;
}

export function isAttached(store: Store, { host, id }: ThreadKey, workspace: string): boolean {
  const sql = 'SELECT 1 FROM threads JOIN workspaces ON key = thread WHERE id = ? AND host = ? AND workspace = ?';
  return store.get(sql, id, host, workspace) !== undefined;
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

/** A cursor that holds a forgotten secret is left out, and the next reading starts over. */
export function saveReading(
  store: Store,
  { host, id }: ThreadKey,
  signature: string | null,
  cursor: Json | null,
): void {
  const text = cursor && JSON.stringify(cursor);
  store.run(
    `INSERT INTO transcripts (host, id, signature, cursor) VALUES (?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET signature = excluded.signature, cursor = excluded.cursor`,
    host,
    id,
    signature,
    withoutForgotten(store, text) === text ? text : null,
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
