import { markUngrouped } from './projects.js';
import type { Store } from './store.js';

/** A subquery for the workspaces of the project that `@workspace` belongs to. */
export const PROJECT_WORKSPACES = `SELECT @workspace AS workspace UNION
  SELECT workspace FROM projects WHERE project = (SELECT project FROM projects WHERE workspace = @workspace)`;

/** A subquery for the keys of that project's threads. */
export const PROJECT_THREADS = `SELECT DISTINCT thread FROM workspaces WHERE workspace IN (${PROJECT_WORKSPACES})`;

export function listProjectWorkspaces(store: Store, workspace: string): string[] {
  return store.column<string>(PROJECT_WORKSPACES, { workspace });
}

/** Makes a workspace known, as a project of its own until it has been looked at. */
export function registerWorkspace(store: Store, workspace: string): void {
  const sql = 'INSERT OR IGNORE INTO projects (workspace, project) VALUES (@workspace, @workspace)';
  store.run(sql, { workspace });
}

/** The workspaces that have a thread, imported or not. */
export function listUsedWorkspaces(store: Store): string[] {
  const sql = 'SELECT workspace FROM workspaces UNION SELECT workspace FROM transcripts WHERE workspace IS NOT NULL';
  return store.column<string>(sql);
}

/** Call inside a transaction. If `to` is known already, it takes over the threads and links of `from`. */
export function renameWorkspace(store: Store, from: string, to: string): void {
  for (const table of ['workspaces', 'transcripts', 'worktrees', 'links'])
    store.run(`UPDATE OR REPLACE ${table} SET workspace = ? WHERE workspace = ?`, to, from);
  store.run('UPDATE OR REPLACE links SET other = ? WHERE other = ?', to, from);
  store.run('UPDATE projects SET project = ? WHERE project = ?', to, from);
  store.run('UPDATE OR IGNORE projects SET workspace = ? WHERE workspace = ?', to, from);
  store.run('DELETE FROM projects WHERE workspace = ?', from);
  markUngrouped(store);
}
