import fs from 'node:fs';
import type { Context } from '../context/context.js';
import { workspaceOf, worktreeOf } from '../workspace/locate.js';
import { readTree, type Tree } from '../workspace/tree.js';
import type { TreeFor } from './judge.js';

/**
 * Reads each tree at most once, for one answer. A command of this repository is judged against the worktree that the
 * reader is in, and any other against the folder that it ran in.
 */
export function currentTrees({ cwd, workspace, env }: Context): TreeFor {
  const trees = new Map<string, Tree>();
  return ({ root }) => {
    const folder = (workspaceOf(root) === workspace && worktreeOf(cwd)) || root;
    if (!trees.has(folder) && fs.existsSync(folder)) trees.set(folder, readTree(folder, env));
    return trees.get(folder);
  };
}
