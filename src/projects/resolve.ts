/** Finds the workspace of a folder that may have been removed or replaced since a thread ran in it. */
import fs from 'node:fs';
import path from 'node:path';
import { workspaceFolder } from '../core/workspace-name.js';
import { findKnownWorkspace, findWorktreeOwner, listReplacedWorkspaces } from '../store/projects.js';
import type { Store } from '../store/store.js';
import { findWorkspace, findWorktree } from '../workspace/locate.js';

/** What dates a thread, as far as that is known. */
export interface ThreadDates {
  /** When its transcript was last written. */
  readWrittenAt?: () => number;
  activeAt?: number | null;
  /** The workspaces that it is already attached to. */
  attached?: string[];
}

/** As `findWorkspace`, but a folder that is gone belongs to the repository that was last seen to hold it. */
export function resolveWorkspace(store: Store, folder: string): string {
  const found = findWorkspace(folder);
  if (!path.isAbsolute(folder) || (fs.existsSync(folder) && fs.existsSync(found))) return found;
  // A worktree whose repository has moved is there, but leads nowhere.
  const outer = fs.existsSync(found) ? findWorktree(folder) : undefined;
  for (let each = path.resolve(folder); each !== outer && each !== path.dirname(each); each = path.dirname(each)) {
    const known = findWorktreeOwner(store, each) ?? findKnownWorkspace(store, path.join(each, '.git'))?.workspace;
    if (known) return known;
  }
  return found;
}

/** The workspace of a thread that was started in `cwd`. A thread that ended before another took that path is not the other's. */
export function resolveThreadWorkspace(store: Store, cwd: string, dates: ThreadDates): string {
  const found = resolveWorkspace(store, cwd);
  const earlier = listReplacedWorkspaces(store).find(
    ({ workspace, folder, replacedAt }) =>
      (dates.activeAt ?? 0) <= (replacedAt ?? 0) &&
      (dates.attached?.includes(workspace) ||
        (folder === workspaceFolder(found) && (dates.readWrittenAt?.() ?? Infinity) < (replacedAt ?? 0))),
  );
  return earlier?.workspace ?? found;
}
