import type { Context } from '../context/context.js';
import type { Thread } from '../store/threads.js';
import { findWorktree, readBranch } from '../workspace/locate.js';

/** Where a thread of this project worked: in this worktree, in another on this one's branch, or neither. */
export type Relation = 'worktree' | 'branch' | 'elsewhere';

/** Returns a function that tells how a thread of this project relates to the current folder. */
export function makeRelator(context: Context): (thread: Pick<Thread, 'cwd' | 'branch'>) => Relation {
  const [worktree, current] = [findWorktree(context.cwd), readBranch(context.cwd)];
  return ({ cwd, branch }) => {
    if (cwd === null || findWorktree(cwd) === worktree) return 'worktree';
    return branch === current ? 'branch' : 'elsewhere';
  };
}
