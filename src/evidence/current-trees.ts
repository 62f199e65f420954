import fs from 'node:fs';
import type { Context } from '../context/context.js';
import { resolveWorkspace } from '../projects/resolve.js';
import { listProjectWorkspaces } from '../store/workspaces.js';
import { findWorktree } from '../workspace/locate.js';
import { readTree, type Tree } from '../workspace/tree.js';
import type { TreeReader } from './freshness.js';

/**
 * Returns a cached reader of trees. A command of this project is compared with the current worktree, and any other
 * command with the folder that it ran in.
 */
export function currentTrees(context: Context): TreeReader {
  const { cwd, env } = context;
  const trees = new Map<string, Tree>();
  const isOurs = (root: string): boolean =>
    listProjectWorkspaces(context.store, context.workspace).includes(resolveWorkspace(context.store, root));
  return ({ root }) => {
    const folder = (isOurs(root) && findWorktree(cwd)) || root;
    if (!trees.has(folder) && fs.existsSync(folder)) trees.set(folder, readTree(folder, env));
    return trees.get(folder);
  };
}
