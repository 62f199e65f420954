/** What tells one workspace from another, wherever it lies. Only `readRoots`, `resolveTip` and `hasCommit` start git. */
import fs from 'node:fs';
import path from 'node:path';
import { ignoreErrors } from '../core/errors.js';
import type { Environment } from '../core/options.js';
import { workspaceFolder } from '../core/workspace-name.js';
import { listFolder, realPath, tryLstat } from '../io/files.js';
import { git } from './git.js';
import { readLine } from './locate.js';
import { readRemote } from './remote.js';

/** What can be read of a workspace without git. */
export interface Marks {
  isRepository: boolean;
  /** Of the top folder and of git's. See `readFolderId`. */
  folderId: string | null;
  gitId: string | null;
  remote: string | null;
  /** Changes when the workspace is replaced, or gets another remote or the rest of a shallow history. */
  stamp: string;
  /** Also changes with the first commit. */
  emptyStamp: string;
}

const COMMIT = /^[0-9a-f]{40,64}$/;
const ROOTS_TIMEOUT_MS = 2000;

/** Undefined if the workspace is not there. */
export function readMarks(workspace: string): Marks | undefined {
  if (!path.isAbsolute(workspace) || !fs.existsSync(workspace)) return undefined;
  const folder = workspaceFolder(workspace);
  const modified = (name: string): number | undefined => tryLstat(path.join(workspace, name))?.mtimeMs;
  const isRepository = modified('HEAD') !== undefined && modified('objects') !== undefined;
  const folderId = readFolderId(folder);
  if (!isRepository)
    return { isRepository, folderId, gitId: null, remote: null, stamp: `${folderId}`, emptyStamp: `${folderId}` };
  const [gitId, remote] = [readFolderId(workspace), readRemote(workspace, folder)];
  const stamp = [folderId, gitId, remote, isShallow(workspace), readInitTime(workspace)].join(' ');
  const emptyStamp = [stamp, modified('refs/heads'), modified('reftable')].join(' ');
  return { isRepository, folderId, gitId, remote, stamp, emptyStamp };
}

/** A folder's time of creation and inode, which a rename keeps and a copy does not. Null if that time is not recorded. */
export function readFolderId(folder: string): string | null {
  const stats = statExactly(folder);
  return stats?.birthtimeNs && recordsBirths(folder) ? `${stats.birthtimeNs} ${stats.ino}` : null;
}

/** When a repository was made, for where folders have no ids: git writes `description` only then. 0 if unknown. */
export function readInitTime(workspace: string): number {
  return tryLstat(path.join(workspace, 'description'))?.mtimeMs ?? 0;
}

/** In milliseconds. */
export function parseBirth(folderId: string): number {
  return parseFloat(folderId) / 1e6;
}

/** The commits that have no parent. Null if they cannot be told: the clone is shallow, or git fails or takes too long. */
export function readRoots(workspace: string, env: Environment): string[] | null {
  if (isShallow(workspace)) return null;
  const args = ['rev-list', '--max-parents=0', '--ignore-missing', 'HEAD', 'refs/remotes/origin/HEAD', '--'];
  const listed = git(args, workspaceFolder(workspace), isolate(env), ROOTS_TIMEOUT_MS);
  return listed?.split('\n').filter((line) => COMMIT.test(line)) ?? null;
}

export function hasCommit(workspace: string, commit: string, env: Environment): boolean {
  return COMMIT.test(commit) && git(['cat-file', '-e', commit], workspaceFolder(workspace), isolate(env)) !== null;
}

/** The commit that the main worktree has checked out. Undefined if there is none, or git has packed its branch. */
export function readTip(workspace: string): string | undefined {
  const head = readLine(path.join(workspace, 'HEAD'));
  const branch = head?.match(/^ref: (refs\/heads\/.+)/)?.[1];
  return (branch ? readLine(path.join(workspace, branch)) : head)?.match(COMMIT)?.[0];
}

/** As `readTip`, also for a branch that is packed or in a reftable. */
export function resolveTip(workspace: string, env: Environment): string | undefined {
  const ask = (): string | null => git(['rev-parse', '--verify', 'HEAD'], workspaceFolder(workspace), isolate(env));
  return readTip(workspace) ?? ask()?.trim();
}

/** The folders of the worktrees that were added to a repository, including those that were deleted and not pruned. */
export function readWorktrees(workspace: string): string[] {
  const folder = path.join(workspace, 'worktrees');
  return (ignoreErrors(() => listFolder(folder)) ?? []).flatMap(({ name }) => {
    const dotGit = readLine(path.join(folder, name, 'gitdir'));
    return dotGit ? realPath(path.dirname(path.resolve(folder, name, dotGit))) : [];
  });
}

/** On a system without times of creation, Node gives the time of the last change. One folder where they differ rules that out. */
function recordsBirths(folder: string): boolean {
  const stats = statExactly(folder);
  if (stats && stats.birthtimeNs !== stats.ctimeNs) return true;
  return path.dirname(folder) !== folder && recordsBirths(path.dirname(folder));
}

function statExactly(file: string): fs.BigIntStats | undefined {
  return ignoreErrors(() => fs.statSync(file, { bigint: true }));
}

function isShallow(workspace: string): boolean {
  return fs.existsSync(path.join(workspace, 'shallow'));
}

/** Keeps git from reading the caller's repository instead, and a partial clone from fetching what it lacks. */
function isolate(env: Environment): Environment {
  return { ...env, GIT_DIR: undefined, GIT_COMMON_DIR: undefined, GIT_ALLOW_PROTOCOL: 'none' };
}
