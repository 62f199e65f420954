import type { Context } from '../context/context.js';
import {
  findKnownWorkspace,
  saveKnownWorkspace,
  saveLink,
  saveWorktree,
  type KnownWorkspace,
} from '../store/projects.js';
import type { SnapshotProjects } from '../store/snapshot-reader.js';
import { areClones, shareRoot } from './group.js';
import { nameRetired } from './observe.js';

/**
 * Adds a backup's workspaces and links. Returns the name that each of its workspaces has in this store, which differs if
 * another project has that path here.
 */
export function restoreProjects({ store }: Context, backup: SnapshotProjects): (workspace: string) => string {
  const names = new Map<string, string>();
  const rename = (workspace: string): string => names.get(workspace) ?? workspace;
  store.write(() => {
    for (const theirs of backup.workspaces) {
      const ours = findKnownWorkspace(store, theirs.workspace);
      const isDisplaced = ours !== undefined && areUnrelated(ours, theirs);
      const workspace = isDisplaced ? nameRetired(theirs) : theirs.workspace;
      names.set(theirs.workspace, workspace);
      if (ours?.seenAt && !isDisplaced) continue;
      const replacedAt = isDisplaced ? 0 : theirs.replacedAt;
      saveKnownWorkspace(store, {
        ...theirs,
        workspace,
        project: workspace,
        stamp: null,
        seenAt: Math.sign(theirs.seenAt),
        replacedAt,
      });
    }
    for (const { workspace, folder } of backup.worktrees) saveWorktree(store, rename(workspace), folder);
    for (const { workspace, other, kind } of backup.links)
      saveLink(store, { workspace: rename(workspace), other: rename(other), kind });
  });
  return rename;
}

/** Only the histories or remotes of two repositories can show that. */
function areUnrelated(ours: KnownWorkspace, theirs: KnownWorkspace): boolean {
  if ((ours.gitId !== null && ours.gitId === theirs.gitId) || areClones(ours, theirs)) return false;
  if (ours.remote !== null && theirs.remote !== null) return true;
  return Boolean(ours.roots?.length && theirs.roots?.length) && !shareRoot(ours, theirs);
}
