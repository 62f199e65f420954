import type { Json } from '../core/json.js';
import type { ThreadKey } from '../core/records.js';
import type { Store } from './store.js';
import { withoutForgotten } from './wiping.js';
import { PROJECT_THREADS, registerWorkspace } from './workspaces.js';

/**
 * Maps the id of each of a host's transcripts with a known workspace to its signature when it was last read, or to ''
 * if it was never read. With `within`, transcripts that were neither started in the `started` workspaces nor imported
 * into the project of `workspace` map to null. The rows are read as one JSON value, which is several times faster.
 */
export function readSignatures(
  store: Store,
  host: string,
  within?: { started: string[]; workspace: string },
): Record<string, string | null> {
  const isWithin = `workspace IN (SELECT value FROM json_each(@started)) OR id IN
    (SELECT id FROM threads WHERE key IN (${PROJECT_THREADS}) AND host = @host)`;
  const sql = `SELECT json_group_object(id, iif(${within ? isWithin : 1}, coalesce(signature, ''), NULL)) AS found
    FROM transcripts WHERE host = @host AND workspace IS NOT NULL`;
  const row = store.get<{ found: string }>(sql, { host, ...within, started: JSON.stringify(within?.started ?? []) });
  return Object.setPrototypeOf(JSON.parse(row?.found ?? '{}'), null) as Record<string, string | null>;
}

/** The workspace in which a transcript was started, if that has been looked up. */
export function findTranscriptWorkspace(store: Store, { host, id }: ThreadKey): string | undefined {
  const sql = 'SELECT workspace FROM transcripts WHERE host = ? AND id = ?';
  return store.get<{ workspace: string | null }>(sql, host, id)?.workspace ?? undefined;
}

/** Whether a thread is attached to any of these workspaces. */
export function isAttached(store: Store, { host, id }: ThreadKey, workspaces: string[]): boolean {
  const sql = 'SELECT workspace FROM threads JOIN workspaces ON key = thread WHERE id = ? AND host = ?';
  return store.column<string>(sql, id, host).some((each) => workspaces.includes(each));
}

export function readImportProgress(
  store: Store,
  { host, id }: ThreadKey,
): { signature: string | null; cursor: string | null } {
  const sql = 'SELECT signature, cursor FROM transcripts WHERE host = ? AND id = ?';
  return store.get(sql, host, id) ?? { signature: null, cursor: null };
}

export function saveTranscriptWorkspace(store: Store, { host, id }: ThreadKey, workspace: string): void {
  const sql =
    'INSERT INTO transcripts (host, id, workspace) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET workspace = excluded.workspace';
  store.run(sql, host, id, workspace);
  registerWorkspace(store, workspace);
}

/** The workspace of each of its transcripts is then looked up again. */
export function resetTranscriptWorkspaces(store: Store, workspace: string): void {
  store.run('UPDATE transcripts SET workspace = NULL WHERE workspace = ?', workspace);
}

/** A cursor that contains a forgotten secret is not saved, so the transcript is next read from its start. */
export function saveImportProgress(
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
export function resetImportProgress(store: Store, { host, id }: ThreadKey): void {
  store.run('UPDATE transcripts SET signature = NULL, cursor = NULL WHERE host = ? AND id = ?', host, id);
}

/** Each keeps its workspace, since its folder may be another project's by now. */
export function resetAllImportProgress(store: Store): void {
  store.run('UPDATE transcripts SET signature = NULL, cursor = NULL');
}

/** Resets the transcripts that were skipped because they were forgotten or excluded, so that they are read again. */
export function resetSkippedImports(store: Store): void {
  store.run(`DELETE FROM transcripts WHERE cursor LIKE '{"bar":%'`);
}
