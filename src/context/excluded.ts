import path from 'node:path';
import { isWithin, realPath } from '../io/files.js';
import { findWorkspace } from '../workspace/locate.js';

/** Whether `cwd` lies in one of the folders, or in a worktree of a repository that does. */
export function isExcluded(cwd: string, folders: string[]): boolean {
  if (!path.isAbsolute(cwd)) return false;
  const places = [cwd, realPath(cwd), findWorkspace(cwd)];
  return folders.some((folder) => places.some((place) => isWithin(folder, place)));
}
