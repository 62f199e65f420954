import type { Store } from './store.js';

/** The workspaces, other than `except`, that threads or transcripts are filed under and whose names start so. */
export function workspacesStartingWith(store: Store, start: string, except: string): string[] {
  const fits = 'workspace >= @start AND workspace < @start || char(1114111) AND workspace <> @except';
  const sql = `SELECT workspace FROM workspaces WHERE ${fits} UNION SELECT workspace FROM transcripts WHERE ${fits}`;
  return store.all<{ workspace: string }>(sql, { start, except }).map((row) => row.workspace);
}

/** Call inside a transaction. */
export function renameWorkspace(store: Store, from: string, to: string): void {
  store.run('UPDATE OR REPLACE workspaces SET workspace = ? WHERE workspace = ?', to, from);
  store.run('UPDATE transcripts SET workspace = ? WHERE workspace = ?', to, from);
}
