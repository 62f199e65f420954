/** Finds the workspace of a folder that may have been removed or replaced since a thread ran in it. */
import fs from 'node:fs';
import path from 'node:path';
import { workspaceFolder } from '../core/workspace-name.js';
import { isWithin } from '../io/files.js';
import { findKnownWorkspace, findWorktreeOwner, listReplacedWorkspaces, listWorktrees } from '../store/projects.js';
import type { Store } from '../store/store.js';
import { findWorkspace, findWorktree } from '../workspace/locate.js';

/** What else is known of a thread. */
export interface ThreadClues {
  /** When its transcript was last written. */
  readWrittenAt?: () => number;
  activeAt?: number | null;
  /** The workspaces that it is already attached to. */
  attached?: string[];
  /** The workspace that its folder had when its transcript was first listed. */
  listed?: string;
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

/** Gives the workspace of a thread that was started in `cwd`. */
export type ThreadResolver = (cwd: string, clues: ThreadClues) => string;

/** A thread that ended before another project took its path is not that project's. Each folder is looked up once. */
export function makeThreadResolver(store: Store): ThreadResolver {
  const replaced = listReplacedWorkspaces(store);
  const workspaces = new Map<string, string>();
  return (cwd, { readWrittenAt = () => Infinity, activeAt, attached = [], listed }) => {
    const found = workspaces.get(cwd) ?? resolveWorkspace(store, cwd);
    workspaces.set(cwd, found);
    const earlier = replaced.find(({ workspace, folder, replacedAt }) => {
      const end = replacedAt ?? 0;
      if ((activeAt ?? 0) > end) return false;
      return attached.includes(workspace) || (folder === workspaceFolder(found) && readWrittenAt() < end);
    });
    // The path of a removed worktree is often used again, for another repository.
    const owner = [...attached, listed ?? found].find(
      (each) => each !== found && listWorktrees(store, each).some((folder) => isWithin(folder, cwd)),
    );
    const isLost = found === cwd && listed !== undefined && !fs.existsSync(cwd);
    return earlier?.workspace ?? owner ?? (isLost ? listed : found);
  };
}
