import fs from 'node:fs';
import type { Context } from '../context/context.js';
import { findThreadPlace, listCheckouts, type Checkout } from '../projects/checkouts.js';
import { isSameFolder } from '../projects/group.js';
import { isGone } from '../projects/observe.js';
import type { Thread } from '../store/threads.js';
import { readBranch } from '../workspace/locate.js';

/** Where a thread of this project worked: in this worktree, in another on this one's branch, or neither. */
export type Relation = 'worktree' | 'branch' | 'elsewhere';

/**
 * Returns a function that tells how a thread of this project relates to the current folder. A thread from outside the
 * project's folders was imported here, or ran in an unknown worktree, so only its branch can set it apart.
 */
export function makeRelator(context: Context): (thread: Pick<Thread, 'cwd' | 'branch'>) => Relation {
  const checkouts = listCheckouts(context);
  const here = checkouts[0] as Checkout;
  const current = readBranch(context.cwd);
  const relate = (cwd: string, branch: string | null): Relation => {
    const place = findThreadPlace(checkouts, cwd);
    const isOtherBranch = branch !== null && current !== undefined && branch !== current;
    if (!place) return isOtherBranch ? 'elsewhere' : 'worktree';
    // A subfolder that is gone may have been a worktree.
    if (place.folder === here.folder)
      return isOtherBranch && place.relative && !fs.existsSync(cwd) ? 'elsewhere' : 'worktree';
    if (isFormerFolder(place, here, isOtherBranch)) return 'worktree';
    return branch === current ? 'branch' : 'elsewhere';
  };
  const known = new Map<string, Relation>();
  return ({ cwd, branch }) => {
    const key = `${cwd}\0${branch}`;
    if (!known.has(key)) known.set(key, cwd === null ? 'worktree' : relate(cwd, branch));
    return known.get(key) as Relation;
  };
}

/** Whether `here` is what became of a workspace's top folder: it was renamed, or that is gone and no branch says otherwise. */
function isFormerFolder({ folder, owner }: Checkout, here: Checkout, isOtherBranch: boolean): boolean {
  if (folder !== owner?.folder || here.folder !== here.owner?.folder) return false;
  return isSameFolder(owner, here.owner) || (isGone(owner) && !isOtherBranch);
}
