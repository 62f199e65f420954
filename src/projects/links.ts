/** The links that the user makes and removes. They outrank what the repositories show. */
import fs from 'node:fs';
import type { Context } from '../context/context.js';
import { findNearest, MemoryctlError, UsageError } from '../core/errors.js';
import { isWithin } from '../io/files.js';
import {
  findWorktreeOwner,
  listKnownWorkspaces,
  listLinks,
  removeLink,
  saveLink,
  type KnownWorkspace,
} from '../store/projects.js';
import { listProjectWorkspaces, listUsedWorkspaces, registerWorkspace } from '../store/workspaces.js';
import { identifyWorkspace, regroupProjects } from './identify.js';
import { isGone } from './observe.js';
import { resolveWorkspace } from './resolve.js';

/** Joins the project that `folder` has or had to the current one. */
export function linkFolder(context: Context, folder: string): void {
  const { store, workspace } = context;
  const ours = listProjectWorkspaces(store, workspace);
  const named = findNamed(context, folder, (each) => !ours.includes(each));
  if (named.length === 0) return context.warn(`${folder} is of this project already.`);
  store.write(() => {
    const both = [...ours, ...named.flatMap((each) => listProjectWorkspaces(store, each))];
    for (const link of listLinks(store))
      if (link.kind === 'apart' && both.includes(link.workspace) && both.includes(link.other)) removeLink(store, link);
    for (const other of named) {
      registerWorkspace(store, other);
      saveLink(store, { workspace, other, kind: 'linked' });
    }
    regroupProjects(context);
  });
}

/** Takes `folder` out of the current project, whether the user or a rule had joined them. */
export function unlinkFolder(context: Context, folder: string): void {
  const { store, workspace } = context;
  const isJoined = (each: string): boolean =>
    each !== workspace && listProjectWorkspaces(store, workspace).includes(each);
  const named = findNamed(context, folder, isJoined);
  if (named.length === 0)
    throw new MemoryctlError(`${folder} is not another folder of this project. To list them: memoryctl link`);
  store.write(() => {
    for (const link of listLinks(store)) {
      const ends = [link.workspace, link.other];
      if (link.kind === 'linked' && ends.includes(workspace) && ends.some((end) => named.includes(end)))
        removeLink(store, link);
    }
    regroupProjects(context);
    for (const other of named.filter(isJoined)) saveLink(store, { workspace, other, kind: 'apart' });
    regroupProjects(context);
  });
}

/** The workspaces with threads whose projects have no folder left on this machine. */
export function listOrphans({ store }: Context): KnownWorkspace[] {
  const known = listKnownWorkspaces(store);
  const present = new Set(known.filter((each) => !isGone(each)).map(({ project }) => project));
  const used = new Set(listUsedWorkspaces(store));
  // The others are not folders, as that of a server's clients.
  return known.filter(
    ({ workspace, project }) => used.has(workspace) && !present.has(project) && /[/\\]/.test(workspace),
  );
}

/** The wanted workspaces that a folder stands for: what is there now; else what was there, with its subfolders. */
function findNamed(context: Context, folder: string, isWanted: (workspace: string) => boolean): string[] {
  const { store } = context;
  const stats = fs.statSync(folder, { throwIfNoEntry: false });
  if (stats && !stats.isDirectory()) throw new UsageError(`${folder} is a file. Name the project's other folder.`);
  const current = resolveWorkspace(store, folder);
  identifyWorkspace(context, current, folder);
  if (stats && isWanted(current)) return [current];
  const known = listKnownWorkspaces(store);
  const replaced = known.filter(
    (each) => each.folder === folder && each.replacedAt !== null && isWanted(each.workspace),
  );
  const latest = replaced.slice(-1).map(({ workspace }) => workspace);
  if (stats) return latest;
  // A thread that was started in a subfolder has a workspace of its own if the repository was gone before it was seen.
  const below = known.filter((each) => !each.seenAt && each.workspace === each.folder && isWithin(folder, each.folder));
  // `current` may also be a repository that merely lies around the folder, such as one in the home folder.
  const isOwn = known.some((each) => each.workspace === current && (isGone(each) || findWorktreeOwner(store, folder)));
  const found = [isOwn ? current : folder, ...below.map(({ workspace }) => workspace)];
  if (isOwn || below.length > 0) return [...new Set(found)].filter(isWanted);
  if (replaced.length > 0) return latest;
  const close = findNearest(folder, [...new Set(known.map((each) => each.folder))], (each) => [each]);
  throw new MemoryctlError(
    `${folder} is not there, and has no threads of its own.${close.length > 0 ? ` Nearest: ${close.join(', ')}.` : ''} To list the folders that are gone: memoryctl link`,
  );
}
