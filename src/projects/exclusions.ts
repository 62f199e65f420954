/** An exclusion follows its project. Each place that it reaches is listed too, so that it outlasts the database. */
import path from 'node:path';
import type { Context } from '../context/context.js';
import { isWithin, realPath } from '../io/files.js';
import { addExcluded, excludedFolders } from '../store/excluded.js';
import { listKnownWorkspaces } from '../store/projects.js';
import type { Store } from '../store/store.js';
import { resolveWorkspace } from './resolve.js';

/** Whether `cwd` lies in one of the folders, or in a worktree of a repository that does. */
export function isExcluded(store: Store, cwd: string, folders = excludedFolders(store)): boolean {
  if (folders.length === 0 || !path.isAbsolute(cwd)) return false;
  const places = [cwd, realPath(cwd), resolveWorkspace(store, cwd)];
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
