import fs from 'node:fs';
import path from 'node:path';
import { allowWrites, type Context } from '../context/context.js';
import { workspaceFolder } from '../core/workspace-name.js';
import { isWithin } from '../io/files.js';
import { listWorkspacesStartingWith, listWorktrees, saveWorktree, type KnownWorkspace } from '../store/projects.js';
import { renameWorkspace } from '../store/workspaces.js';
import { readFolderId, readWorktrees } from '../workspace/identity.js';
import { findWorktree } from '../workspace/locate.js';
import { isNewFolder, retireWorkspace } from './observe.js';
import { resolveWorkspace } from './resolve.js';

/** Records a repository's added worktrees, so that their threads stay its own when they are removed. */
export function recordWorktrees(context: Context, workspace: string, cwd: string): void {
  const { store } = context;
  const known = new Set([workspaceFolder(workspace), ...listWorktrees(store, workspace)]);
  // git does not list the worktree of a submodule.
  const own = fs.existsSync(cwd) ? findWorktree(cwd) : undefined;
  const added = (own ? [own, ...readWorktrees(workspace)] : []).filter((folder) => !known.has(folder));
  if (added.length === 0 || !allowWrites(context)) return;
  store.write(() => {
    for (const folder of added) {
      saveWorktree(store, workspace, folder);
      refileThreads(context, workspace, folder);
    }
  });
}

/** Moves the threads of `folder` and its subfolders to their new workspace, after `git init` or the removal of `.git`. */
export function refileThreads(context: Context, workspace: string, folder = workspaceFolder(workspace)): void {
  const { store } = context;
  const start = folder === workspace ? path.join(folder, '.git') : folder;
  const former = listWorkspacesStartingWith(store, start).filter(
    (each) =>
      each.workspace !== workspace &&
      isWithin(folder, each.folder) &&
      mayBeAbsorbed(each) &&
      resolveWorkspace(store, each.folder) === workspace,
  );
  if (former.length === 0 || !allowWrites(context)) return;
  store.write(() => {
    for (const each of former) {
      const folderId = readFolderId(each.folder);
      if (isNewFolder(store, each, folderId)) retireWorkspace(context, each, { folderId, gitId: null });
      else renameWorkspace(store, each.workspace, workspace);
    }
  });
}

/** A nested repository is a workspace of its own, also when its whole folder is gone: it may have been moved. */
function mayBeAbsorbed({ workspace, folder, replacedAt, seenAt, tip }: KnownWorkspace): boolean {
  if (replacedAt !== null) return false;
  const isBareRepository = seenAt > 0 && tip !== null;
  if (workspace === folder) return !isBareRepository && !workspace.split(path.sep).includes('.git');
  return fs.existsSync(folder) && !fs.existsSync(workspace);
}
