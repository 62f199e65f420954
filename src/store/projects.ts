/** What is known of each workspace, and which of them are one project. */
import { workspaceFolder } from '../core/workspace-name.js';
import { setSetting, setting } from './settings.js';
import type { Store } from './store.js';

export interface KnownWorkspace {
  workspace: string;
  /** Its top folder. */
  folder: string;
  /** The same for all workspaces of a project. It changes as they join and leave. */
  project: string;
  folderId: string | null;
  gitId: string | null;
  /** A hash. */
  remote: string | null;
  /** Null if they are unknown. */
  roots: string[] | null;
  /** 1 once git has been asked for the roots. */
  rootsRead: number;
  /** The last commit that was seen checked out. */
  tip: string | null;
  /** Null until the workspace has been looked for on this machine. */
  stamp: string | null;
  seenAt: number;
  /** When something else took its path. Its name is then no longer a path. */
  replacedAt: number | null;
}

/**
 * The user `linked` the two or set them `apart`. `other` took over from a workspace that `moved`; one that was only
 * `compared` with it did not.
 */
export interface Link {
  workspace: string;
  other: string;
  kind: 'linked' | 'apart' | 'moved' | 'compared';
}

export type WorkspaceRow = Omit<KnownWorkspace, 'folder' | 'roots'> & { roots: string | null };

export const SELECT_WORKSPACES = `SELECT workspace, project, folder_id AS folderId, git_id AS gitId, remote, roots,
  roots_read AS rootsRead, tip, stamp, seen_at AS seenAt, replaced_at AS replacedAt FROM projects`;
/** Set from a change to the workspaces or links until the projects have been worked out again. */
const UNGROUPED = 'projects changed';

export function parseWorkspaceRow(row: WorkspaceRow): KnownWorkspace {
  const roots = row.roots === null ? null : row.roots.split(' ').filter(Boolean);
  return { ...row, folder: workspaceFolder(row.workspace), roots };
}

function select(store: Store, condition: string, ...parameters: unknown[]): KnownWorkspace[] {
  const sql = `${SELECT_WORKSPACES} WHERE ${condition} ORDER BY rowid`;
  return store.all<WorkspaceRow>(sql, ...parameters).map(parseWorkspaceRow);
}

export function findKnownWorkspace(store: Store, workspace: string): KnownWorkspace | undefined {
  return select(store, 'workspace = ?', workspace)[0];
}

/** Those of one workspace's project, or else all. The one that was known first comes first. */
export function listKnownWorkspaces(store: Store, workspace?: string): KnownWorkspace[] {
  if (workspace === undefined) return select(store, '1');
  return select(store, 'project = (SELECT project FROM projects WHERE workspace = ?)', workspace);
}

export function listUnseenWorkspaces(store: Store): KnownWorkspace[] {
  return select(store, 'stamp IS NULL AND replaced_at IS NULL');
}

export function listReplacedWorkspaces(store: Store): KnownWorkspace[] {
  return select(store, 'replaced_at IS NOT NULL');
}

/** The workspaces whose names begin with `start`. */
export function listWorkspacesStartingWith(store: Store, start: string): KnownWorkspace[] {
  return select(store, 'workspace >= @start AND workspace < @start || char(1114111)', { start });
}

/** The other workspaces that share a folder, a remote or a root commit with this one, or may prove to. */
export function listRelatives(store: Store, { workspace, folderId, remote, roots }: KnownWorkspace): KnownWorkspace[] {
  const sharesRoot = 'EXISTS (SELECT 1 FROM json_each(@roots) WHERE instr(roots, value))';
  const isUnread = "NOT roots_read AND tip IS NOT NULL AND coalesce(remote, @remote) IS NULL AND @roots <> '[]'";
  const condition = `workspace <> @workspace AND (folder_id = @folderId OR remote = @remote OR ${sharesRoot} OR ${isUnread})`;
  return select(store, condition, { workspace, folderId, remote, roots: JSON.stringify(roots ?? []) });
}

/** Call inside a transaction. */
export function saveKnownWorkspace(store: Store, known: KnownWorkspace): void {
  store.run(
    `INSERT INTO projects VALUES (@workspace, @project, @folderId, @gitId, @remote, @roots, @rootsRead, @tip,
       @stamp, @seenAt, @replacedAt)
     ON CONFLICT DO UPDATE SET folder_id = @folderId, git_id = @gitId, remote = @remote, roots = @roots,
       roots_read = @rootsRead, tip = @tip, stamp = @stamp, seen_at = @seenAt, replaced_at = @replacedAt`,
    { ...known, roots: known.roots?.join(' ') ?? null },
  );
  markUngrouped(store);
}

export function saveTip(store: Store, workspace: string, tip: string): void {
  store.run('UPDATE projects SET tip = ?, seen_at = ? WHERE workspace = ?', tip, Date.now(), workspace);
}

export function listLinks(store: Store): Link[] {
  return store.all('SELECT workspace, other, kind FROM links ORDER BY rowid');
}

/** Call inside a transaction. */
export function saveLink(store: Store, link: Link): void {
  store.run('INSERT OR IGNORE INTO links VALUES (@workspace, @other, @kind)', link);
  markUngrouped(store);
}

/** Call inside a transaction. */
export function removeLink(store: Store, link: Link): void {
  store.run('DELETE FROM links WHERE workspace = @workspace AND other = @other AND kind = @kind', link);
  markUngrouped(store);
}

/** The added worktrees that a repository has or had. */
export function listWorktrees(store: Store, workspace: string): string[] {
  return store.column<string>('SELECT folder FROM worktrees WHERE workspace = ?', workspace);
}

export function saveWorktree(store: Store, workspace: string, folder: string): void {
  store.run('INSERT OR IGNORE INTO worktrees VALUES (?, ?)', workspace, folder);
}

/** The repository that most recently had an added worktree at this path. */
export function findWorktreeOwner(store: Store, folder: string): string | undefined {
  return store.column<string>('SELECT workspace FROM worktrees WHERE folder = ? ORDER BY rowid DESC', folder)[0];
}

export function markUngrouped(store: Store): void {
  setSetting(store, UNGROUPED, '');
}

export function isUngrouped(store: Store): boolean {
  return setting(store, UNGROUPED) !== undefined;
}

/** Call inside a transaction. Maps each workspace to its project. */
export function saveProjects(store: Store, projects: Map<string, string>): void {
  const sql = 'UPDATE projects SET project = @project WHERE workspace = @workspace AND project <> @project';
  for (const [workspace, project] of projects) store.run(sql, { workspace, project });
  setSetting(store, UNGROUPED, undefined);
}
