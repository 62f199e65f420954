import fs from 'node:fs';
import type { Context } from '../context/context.js';
import { errorCode } from '../core/errors.js';
import { workspaceFolder } from '../core/workspace-name.js';
import { isWithin } from '../io/files.js';
import { identifyWorkspace } from '../projects/identify.js';
import { mayBeReplaced } from '../projects/observe.js';
import { resolveWorkspace } from '../projects/resolve.js';
import { findWorkspace } from '../workspace/locate.js';

/** Works out the current folder's project. Call it before reading the project's threads; `sync` does. */
export function identifyProject(context: Context): void {
  const { cwd } = context;
  // A running server's folder may have been moved or removed. It then keeps its workspace.
  if (!fs.existsSync(cwd)) return;
  // It follows `git init`, but not a link to another project's repository, which could be planted.
  const now = findWorkspace(cwd);
  if (now === cwd || (now !== workspaceFolder(now) && isWithin(workspaceFolder(now), cwd))) context.workspace = now;
  else if (!fs.existsSync(context.workspace)) context.workspace = resolveWorkspace(context.store, cwd);
  try {
    identifyWorkspace(context, context.workspace, cwd);
  } catch (error) {
    // A search can go on with what is known, unless that may be another project's.
    if (errorCode(error) !== 'SQLITE_FULL' || mayBeReplaced(context.store, context.workspace)) throw error;
    context.warn("The disk is full, so threads from this project's other folders may be missing.");
  }
}
