import path from 'node:path';
import { allowWrites, type Context } from '../context/context.js';
import { isWithin } from '../io/files.js';
import { renameWorkspace, workspacesStartingWith } from '../store/workspaces.js';
import { findWorkspace } from '../workspace/locate.js';

/** Moves a folder's threads to its new workspace, after `git init` or the removal of its repository. */
export function identifyProject(context: Context): void {
  // Updates a running server's workspace, unless the new one is another project's repository: a link could be planted.
  const now = findWorkspace(context.cwd);
  if (now === context.cwd || (now !== workspaceFolder(now) && isWithin(workspaceFolder(now), context.cwd)))
    context.workspace = now;

  const { workspace } = context;
  const folder = workspaceFolder(workspace);
  const start = folder === workspace ? path.join(folder, '.git') : folder;
  const former = workspacesStartingWith(context.store, start, workspace).filter(
    (each) => isWithin(folder, each) && findWorkspace(workspaceFolder(each)) === workspace,
  );
  if (former.length === 0 || !allowWrites(context)) return;
  const { store } = context;
  store.write(() => former.forEach((each) => renameWorkspace(store, each, workspace)));
}

function workspaceFolder(workspace: string): string {
  return path.basename(workspace) === '.git' ? path.dirname(workspace) : workspace;
}
