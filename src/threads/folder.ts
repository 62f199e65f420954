import fs from 'node:fs';
import type { Context } from '../context/context.js';
import type { Thread } from '../store/threads.js';
import { gitStatus, type GitStatus } from '../workspace/git.js';
import { findWorkspace } from '../workspace/locate.js';

/** Where the thread's files are now: in its own folder, or here if that is gone and this is its workspace. */
export function findThreadFolder(context: Context, thread: Thread | undefined): string | undefined {
  if (!thread?.cwd) return context.cwd;
  if (fs.existsSync(thread.cwd) && fs.statSync(thread.cwd).isDirectory()) return thread.cwd;
  return findWorkspace(thread.cwd) === context.workspace ? context.cwd : undefined;
}

export function readGitStatus(context: Context, thread: Thread | undefined): GitStatus | null {
  const folder = findThreadFolder(context, thread);
  return folder === undefined ? null : gitStatus(folder, context.env);
}
