import type { Store } from './store.js';

/** A subquery for the keys of the threads of the project that `@workspace` belongs to. */
export const PROJECT_THREADS = 'SELECT thread FROM workspaces WHERE workspace = @workspace';

/** The workspaces of threads and transcripts whose names begin with `start`, other than `except`. */
export function workspacesStartingWith(store: Store, start: string, except: string): string[] {
  const fits = 'workspace >= @start AND workspace < @start || char(1114111) AND workspace <> @except';
  const sql = `SELECT workspace FROM workspaces WHERE ${fits} UNION SELECT workspace FROM transcripts WHERE ${fits}`;
  return store.column<string>(sql, { start, except });
}

/** Call inside a transaction. */
export function renameWorkspace(store: Store, from: string, to: string): void {
  store.run('UPDATE OR REPLACE workspaces SET workspace = ? WHERE workspace = ?', to, from);
  store.run('UPDATE transcripts SET workspace = ? WHERE workspace = ?', to, from);
}
