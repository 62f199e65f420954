import fs from 'node:fs';
import path from 'node:path';
import { ignoreErrors } from '../core/errors.js';
import { realPath } from '../io/files.js';

/** The workspace that holds `folder`: its git common directory, which worktrees share, else the folder itself. */
export function findWorkspace(folder: string): string {
  // A path from another platform means nothing here, and must not resolve against the current folder.
  if (!path.isAbsolute(folder)) return folder;
  const root = findWorktree(folder);
  const gitDir = root && findGitDir(root);
  return realPath(gitDir ? path.resolve(gitDir, readLine(path.join(gitDir, 'commondir')) ?? '.') : folder);
}

/** The top of the git working tree that holds `folder`. */
export function findWorktree(folder: string): string | undefined {
  for (let current = realPath(folder); ; current = path.dirname(current)) {
    if (findGitDir(current)) return current;
    if (current === path.dirname(current)) return undefined;
  }
}

/** The branch that is checked out in `folder`. Undefined outside a repository, and on a detached head. */
export function readBranch(folder: string): string | undefined {
  const root = findWorktree(folder);
  const gitDir = root && findGitDir(root);
  const branch = gitDir && readLine(path.join(gitDir, 'HEAD'))?.match(/^ref: refs\/heads\/(.+)/)?.[1];
  // A repository that keeps its refs in a reftable has this placeholder in HEAD.
  return branch === '.invalid' ? undefined : branch;
}

/** Reads `.git` directly, because starting git takes longer than the rest of a query. */
function findGitDir(folder: string): string | undefined {
  const dotGit = path.join(folder, '.git');
  if (fs.existsSync(path.join(dotGit, 'HEAD'))) return dotGit;
  const target = readLine(dotGit)?.match(/^gitdir: (.+)/)?.[1];
  return target && path.resolve(folder, target);
}

export function readLine(file: string): string | undefined {
  return fs.existsSync(file) ? ignoreErrors(() => fs.readFileSync(file, 'utf8').trim()) : undefined;
}
