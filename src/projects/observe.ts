/** Keeps the store's picture of one workspace up to date with the disk. */
import fs from 'node:fs';
import { allowWrites, type Context } from '../context/context.js';
import { nameReplaced, workspaceFolder } from '../core/workspace-name.js';
import { quoteWord } from '../io/command-text.js';
import { unlessLocked } from '../store/open.js';
import {
  findKnownWorkspace,
  listLinks,
  listRelatives,
  removeLink,
  saveKnownWorkspace,
  saveTip,
  type KnownWorkspace,
  type Link,
} from '../store/projects.js';
import type { Store } from '../store/store.js';
import { resetTranscriptWorkspaces } from '../store/transcripts.js';
import { listUsedWorkspaces, renameWorkspace } from '../store/workspaces.js';
import {
  hasCommit,
  parseBirth,
  readInitTime,
  readMarks,
  readRoots,
  readTip,
  resolveTip,
  type Marks,
} from '../workspace/identity.js';
import { followRename } from './exclusions.js';
import { areClones, isSameFolder, shareRoot } from './group.js';

const GONE = 'gone';

/**
 * Records what has changed in a workspace, or that another has taken its path. git is started only after such a change,
 * and without `withRoots` not even at the first look.
 */
export function observeWorkspace(context: Context, workspace: string, { withRoots }: { withRoots: boolean }): void {
  const { store } = context;
  const known = findKnownWorkspace(store, workspace) ?? describeUnseen(workspace);
  if (known.replacedAt !== null) return;
  const marks = readMarks(workspace);
  if (isCurrent(known, marks) && (!marks || known.rootsRead || !withRoots)) {
    const tip = marks?.isRepository && withRoots && store.durable ? readTip(workspace) : undefined;
    if (tip && tip !== known.tip) unlessLocked(store, () => saveTip(store, workspace, tip));
    return;
  }
  if (!allowWrites(context)) return;
  const now = marks && describe(context, workspace, marks, withRoots || known.rootsRead === 1);
  const isSame = !now || isSameWorkspace(context, known, now);
  store.write(() => {
    // Another process has recorded the change meanwhile.
    if ((findKnownWorkspace(store, workspace)?.stamp ?? null) !== known.stamp) return;
    if (!now) return saveKnownWorkspace(store, { ...known, stamp: GONE });
    if (isSame) for (const move of listMoves(store, workspace)) removeLink(store, move);
    else retireWorkspace(context, known, now);
    saveKnownWorkspace(store, isSame ? keepHistory(known, now) : now);
    if (now.folderId === known.folderId) return;
    for (const earlier of listRelatives(store, now))
      if (isSameFolder(earlier, now)) followRename(context, earlier.folder, now.folder);
  });
}

/** Whether a workspace has changed in a way that the store has not recorded yet. */
export function mayBeReplaced(store: Store, workspace: string): boolean {
  const known = findKnownWorkspace(store, workspace);
  return known !== undefined && known.seenAt > 0 && !isCurrent(known, readMarks(workspace));
}

export function isGone({ workspace, replacedAt }: KnownWorkspace): boolean {
  return replacedAt !== null || !fs.existsSync(workspace);
}

/** Whether the folder that is now at the path of `known` is another than the one that its threads ran in. */
export function isNewFolder(store: Store, known: KnownWorkspace, folderId: string | null): boolean {
  if (isClaimedUnseen(store, known)) return true;
  // Only the times are compared, since a network drive may number its inodes anew. A backup's ids are another disk's.
  if (known.folderId === null || folderId === null || known.stamp === null) return false;
  return parseBirth(known.folderId) !== parseBirth(folderId);
}

/** Call inside a transaction. Renames a workspace, so that the one which now has its path starts with no threads. */
export function retireWorkspace(
  context: Context,
  known: KnownWorkspace,
  now: Pick<KnownWorkspace, 'folderId' | 'gitId'>,
): void {
  const { store } = context;
  const arrived = now.folderId === known.folderId ? now.gitId : now.folderId;
  const replacedAt = Math.floor(
    Math.max(known.seenAt, arrived === null ? readInitTime(known.workspace) : parseBirth(arrived)),
  );
  const workspace = nameRetired(known);
  const isLeftBehind = !hasSuccessor(store, known) && listUsedWorkspaces(store).includes(known.workspace);
  // Some of the transcripts that were listed under this path may be the newcomer's.
  resetTranscriptWorkspaces(store, known.workspace);
  renameWorkspace(store, known.workspace, workspace);
  saveKnownWorkspace(store, { ...known, workspace, replacedAt });
  if (isLeftBehind && known.folder === workspaceFolder(context.workspace))
    context.warn(
      `Another project was in this folder before, and its threads are kept apart. If it is the same one: memoryctl link ${quoteWord(known.folder)}`,
    );
}

export function nameRetired({ workspace, folderId, gitId, remote, roots }: KnownWorkspace): string {
  return nameReplaced(workspace, folderId, gitId, remote, roots?.[0] ?? null);
}

function isCurrent({ stamp }: KnownWorkspace, marks: Marks | undefined): boolean {
  return marks ? stamp === marks.stamp || stamp === marks.emptyStamp : stamp === GONE;
}

function describeUnseen(workspace: string): KnownWorkspace {
  const identity = { folderId: null, gitId: null, remote: null, roots: null, rootsRead: 0, tip: null };
  const folder = workspaceFolder(workspace);
  return { workspace, folder, project: workspace, ...identity, stamp: null, seenAt: 0, replacedAt: null };
}

function describe({ env }: Context, workspace: string, marks: Marks, withRoots: boolean): KnownWorkspace {
  const { isRepository, folderId, gitId, remote } = marks;
  const roots = isRepository && withRoots ? readRoots(workspace, env) : null;
  return {
    ...describeUnseen(workspace),
    ...{ folderId, gitId, remote, roots },
    rootsRead: Number(withRoots || !isRepository),
    tip: (isRepository && withRoots ? resolveTip(workspace, env) : readTip(workspace)) ?? null,
    stamp: roots?.length === 0 ? marks.emptyStamp : marks.stamp,
    seenAt: Date.now(),
  };
}

/** Whether what is now at a path is what was there before, or a clone or a copy of that. */
function isSameWorkspace({ store, env }: Context, known: KnownWorkspace, now: KnownWorkspace): boolean {
  const [before, after] = [known.gitId ?? known.folderId, now.gitId ?? now.folderId];
  if (before !== null && before === after) return true;
  const hasIds = before !== null && after !== null;
  if (hasIds && hasSuccessor(store, known)) return false;
  if (isClaimedUnseen(store, known)) return false;
  if (areClones(known, now)) return true;
  if (known.tip === null && !known.roots?.length) return !isNewFolder(store, known, now.folderId);
  if (hasIds && known.remote !== null && now.remote !== null && known.remote !== now.remote) return false;
  // A backup can be ahead of the copy that it is restored beside.
  if (known.tip === null || (known.stamp === null && known.remote === now.remote)) return shareRoot(known, now);
  return hasCommit(now.workspace, known.tip, env);
}

/** A rewritten history keeps its earlier roots, which other clones still have. */
function keepHistory(known: KnownWorkspace, now: KnownWorkspace): KnownWorkspace {
  const roots = now.roots ? [...new Set([...(known.roots ?? []), ...now.roots])] : known.roots;
  return { ...now, roots: roots?.length === 0 ? now.roots : roots, tip: now.tip ?? known.tip };
}

function hasSuccessor(store: Store, known: KnownWorkspace): boolean {
  const isRenamed = listRelatives(store, known).some((other) => isSameFolder(known, other) && !isGone(other));
  return isRenamed || listMoves(store, known.workspace).length > 0;
}

/** It was gone before it was ever seen, and has been joined to a project elsewhere. */
function isClaimedUnseen(store: Store, { workspace, stamp, seenAt }: KnownWorkspace): boolean {
  const claims = ({ kind, ...ends }: Link): boolean =>
    (kind === 'linked' || kind === 'moved') && Object.values(ends).includes(workspace);
  return stamp === GONE && !seenAt && listLinks(store).some(claims);
}

function listMoves(store: Store, workspace: string): Link[] {
  return listLinks(store).filter((link) => link.kind === 'moved' && link.workspace === workspace);
}
