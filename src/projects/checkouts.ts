import fs from 'node:fs';
import path from 'node:path';
import type { Context } from '../context/context.js';
import { isWithin, realPath } from '../io/files.js';
import { listKnownWorkspaces, listWorktrees, type KnownWorkspace } from '../store/projects.js';
import { findWorktree } from '../workspace/locate.js';
import { isGone } from './observe.js';

/** A worktree that a project has or had, or its plain folder. */
export interface Checkout {
  folder: string;
  owner: KnownWorkspace | undefined;
}

/** A path, as a checkout and the way from its top. */
export interface Place extends Checkout {
  relative: string;
}

/** Where agents keep their worktrees inside a repository, such as `.claude/worktrees/`. */
const WORKTREES_FOLDER = /worktrees[/\\]/;

/** The top of the current worktree, or the current folder if there is none. */
export function findCurrentCheckout({ cwd }: Context): string {
  return findWorktree(cwd) ?? cwd;
}

/** The workspaces of a project. One that was gone before it was seen is left out if it lay in another that is gone. */
export function listTopWorkspaces({ store }: Context, workspace: string): KnownWorkspace[] {
  const all = listKnownWorkspaces(store, workspace);
  const holds = (outer: KnownWorkspace, { folder }: KnownWorkspace): boolean =>
    outer.folder !== folder && isWithin(outer.folder, folder) && isGone(outer);
  return all.filter((each) => each.seenAt || !all.some((outer) => holds(outer, each)));
}

/** The checkouts of a workspace's project, by default the current one's. */
export function listCheckouts(context: Context, workspace = context.workspace): Checkout[] {
  const owners = listTopWorkspaces(context, workspace);
  const known = owners.flatMap((owner) =>
    [owner.folder, ...listWorktrees(context.store, owner.workspace)].map((folder) => ({ folder, owner })),
  );
  if (workspace !== context.workspace) return known;
  return [
    { folder: findCurrentCheckout(context), owner: owners.find((each) => each.workspace === workspace) },
    ...known,
  ];
}

/** The innermost checkout that holds a path. Undefined if it lies outside the project. */
export function findPlace(checkouts: Checkout[], file: string): Place | undefined {
  const find = (form: string): Place | undefined => {
    const [holder] = checkouts
      .filter(({ folder }) => isWithin(folder, form))
      .sort((a, b) => b.folder.length - a.folder.length);
    return holder && { ...holder, relative: path.relative(holder.folder, form) };
  };
  return path.isAbsolute(file) ? (find(file) ?? find(realPath(file))) : undefined;
}

/** As `findPlace`, for a thread's folder, which may have been a worktree that was removed before it was seen. */
export function findThreadPlace(checkouts: Checkout[], cwd: string): Place | undefined {
  const place = findPlace(checkouts, cwd);
  const wasWorktree = place && WORKTREES_FOLDER.test(place.relative) && !fs.existsSync(cwd);
  return wasWorktree ? { folder: cwd, owner: place.owner, relative: '' } : place;
}
