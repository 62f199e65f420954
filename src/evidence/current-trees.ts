import fs from 'node:fs';
import type { Context } from '../context/context.js';
import { findWorkspace, findWorktree } from '../workspace/locate.js';
import { readTree, type Tree } from '../workspace/tree.js';
import type { TreeReader } from './freshness.js';

/**
 * Returns a cached reader of trees. A command of this repository is compared with the current worktree, and any other
 * command with the folder that it ran in.
 */
export function currentTrees({ cwd, workspace, env }: Context): TreeReader {
  const trees = new Map<string, Tree>();
  return ({ root }) => {
    const folder = (findWorkspace(root) === workspace && findWorktree(cwd)) || root;
    if (!trees.has(folder) && fs.existsSync(folder)) trees.set(folder, readTree(folder, env));
    return trees.get(folder);
  };
}
