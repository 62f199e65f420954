/** An exclusion follows its project. Each place that it reaches is listed too, so that it outlasts the database. */
import path from 'node:path';
import type { Context } from '../context/context.js';
import { workspaceFolder } from '../core/workspace-name.js';
import { isWithin, realPath } from '../io/files.js';
import { addExcluded, excludedFolders } from '../store/excluded.js';
import { findKnownWorkspace, listKnownWorkspaces, listWorktrees } from '../store/projects.js';
import type { Store } from '../store/store.js';
import { readFolderId } from '../workspace/identity.js';
import { findWorktree } from '../workspace/locate.js';
import { resolveWorkspace } from './resolve.js';

/** Whether `cwd` lies in one of the folders, or at the same place in another worktree of its repository. */
export function isExcluded(store: Store, cwd: string, folders = excludedFolders(store)): boolean {
  if (folders.length === 0 || !path.isAbsolute(cwd)) return false;
  const [real, workspace] = [realPath(cwd), resolveWorkspace(store, cwd)];
  const top = listWorktrees(store, workspace).find((each) => isWithin(each, real)) ?? findWorktree(cwd) ?? real;
  const places = [cwd, real, workspace, path.join(workspaceFolder(workspace), path.relative(top, real))];
  return folders.some((folder) => places.some((place) => isWithin(folder, place)));
}

/** The same place as `folder` in each workspace of its project, the folder itself included. */
export function listCounterparts(store: Store, folder: string): string[] {
  const known = listKnownWorkspaces(store).filter(({ replacedAt }) => replacedAt === null);
  const [holder] = known
    .filter((each) => isWithin(each.folder, folder))
    .sort((a, b) => b.folder.length - a.folder.length);
  if (!holder) return [folder];
  // A gone folder that the user linked can have subfolders that are workspaces, and these are not its counterparts.
  const others = known.filter(
    (each) =>
      each.project === holder.project && !isWithin(each.folder, holder.folder) && !isWithin(holder.folder, each.folder),
  );
  return [folder, ...others.map((each) => path.join(each.folder, path.relative(holder.folder, folder)))];
}

/** The folders above `folder` that were excluded under another name. Each is a workspace that is no repository. */
export function listRenamedAbove(store: Store, folder: string): string[] {
  const excluded = excludedFolders(store);
  const ids = excluded.flatMap((each) => findKnownWorkspace(store, each)?.folderId ?? []);
  if (ids.length === 0 || !path.isAbsolute(folder)) return [];
  const above: string[] = [];
  for (let each = realPath(folder); each !== path.dirname(each); each = path.dirname(each))
    above.push(path.dirname(each));
  return above.filter((each) => !excluded.includes(each) && ids.includes(readFolderId(each) ?? ''));
}

/** Call inside a transaction, after the projects have changed. */
export function spreadExclusions(context: Context): void {
  for (const folder of excludedFolders(context.store))
    for (const counterpart of listCounterparts(context.store, folder)) excludeAlso(context, counterpart, folder);
}

/** Call inside a transaction. A renamed folder stays excluded, even if it was moved out of the excluded folder. */
export function followRename(context: Context, from: string, to: string): void {
  for (const folder of excludedFolders(context.store)) {
    if (isWithin(folder, from)) excludeAlso(context, to, from);
    else if (isWithin(from, folder)) excludeAlso(context, path.join(to, path.relative(from, folder)), folder);
  }
}

function excludeAlso(context: Context, folder: string, source: string): void {
  if (excludedFolders(context.store).some((each) => isWithin(each, folder))) return;
  addExcluded(context.store, folder);
  context.warn(`${folder} is excluded too, since it is of the same project as ${source}.`);
}
