import fs from 'node:fs';
import path from 'node:path';
import type { Context } from '../context/context.js';
import { isWithin } from '../io/files.js';
import { findThreadPlace, listCheckouts } from '../projects/checkouts.js';
import { isGone } from '../projects/observe.js';
import { listReplacedWorkspaces } from '../store/projects.js';
import { listWorkspaces, type Thread } from '../store/threads.js';
import { listProjectWorkspaces } from '../store/workspaces.js';
import { gitStatus, type GitStatus } from '../workspace/git.js';
import { findWorkspace } from '../workspace/locate.js';
import { makeRelator } from './relation.js';

/** Where the thread's files are now: in its own folder, or here if that is gone and this is its worktree or branch. */
export function findThreadFolder(context: Context, thread: Thread | undefined): string | undefined {
  if (!thread?.cwd) return context.cwd;
  if (isStillThere(context, thread, thread.cwd)) return thread.cwd;
  const isOurs = belongsTo(context, thread, context.workspace) && findThreadPlace(listCheckouts(context), thread.cwd);
  return isOurs && makeRelator(context)(thread) !== 'elsewhere' ? context.cwd : undefined;
}

/** Where to go on with a thread: in its own folder, or if that is gone, at the same place in what is left of its project. */
export function findResumeFolder(context: Context, thread: Thread): string {
  const { cwd } = thread;
  if (!cwd) return context.cwd;
  if (isStillThere(context, thread, cwd)) return cwd;
  const isOurs = belongsTo(context, thread, context.workspace);
  const checkouts = listCheckouts(context, isOurs ? context.workspace : listWorkspaces(context.store, thread.key)[0]);
  const place = findThreadPlace(checkouts, cwd);
  const top = isOurs
    ? checkouts[0]
    : checkouts.find(({ folder, owner }) => owner && !isGone(owner) && isFolder(folder));
  // A thread that was imported by its path is also attached to the folder that it came from.
  if (!top || (!place && listWorkspaces(context.store, thread.key).length > 1)) return cwd;
  return [path.join(top.folder, place?.relative ?? '')].find(isFolder) ?? top.folder;
}

export function readGitStatus(context: Context, thread: Thread | undefined): GitStatus | null {
  const folder = findThreadFolder(context, thread);
  return folder === undefined ? null : gitStatus(folder, context.env);
}

/** False if the thread's folder is gone, or another project has taken its path. */
function isStillThere(context: Context, thread: Thread, cwd: string): boolean {
  if (!isFolder(cwd)) return false;
  const wasReplaced = listReplacedWorkspaces(context.store).some(({ folder }) => isWithin(folder, cwd));
  return !wasReplaced || belongsTo(context, thread, findWorkspace(cwd));
}

function belongsTo({ store }: Context, thread: Thread, workspace: string): boolean {
  const project = listProjectWorkspaces(store, workspace);
  return listWorkspaces(store, thread.key).some((each) => project.includes(each));
}

function isFolder(folder: string): boolean {
  return fs.existsSync(folder) && fs.statSync(folder).isDirectory();
}
