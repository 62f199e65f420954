import path from 'node:path';
import { allowWrites, type Context } from '../context/context.js';
import { isWithin } from '../io/files.js';
import { renameWorkspace, workspacesStartingWith } from '../store/workspaces.js';
import { workspaceOf } from '../workspace/locate.js';

/** `git init` gives a folder another workspace, and so does removing its repository. Its threads go along. */
export function refileThreads(context: Context): void {
  // A server outlives such a change. It does not follow a link to another project's repository, which code could plant.
  const now = workspaceOf(context.cwd);
  if (now === context.cwd || (now !== folderOf(now) && isWithin(folderOf(now), context.cwd))) context.workspace = now;

  const { workspace } = context;
  const folder = folderOf(workspace);
  const start = folder === workspace ? path.join(folder, '.git') : folder;
  const former = workspacesStartingWith(context.store, start, workspace).filter(
    (each) => isWithin(folder, each) && workspaceOf(folderOf(each)) === workspace,
  );
  if (former.length === 0 || !allowWrites(context)) return;
  const { store } = context;
  store.write(() => former.forEach((each) => renameWorkspace(store, each, workspace)));
}

function folderOf(workspace: string): string {
  return path.basename(workspace) === '.git' ? path.dirname(workspace) : workspace;
}
