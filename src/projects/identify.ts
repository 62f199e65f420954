import fs from 'node:fs';
import { allowWrites, type Context } from '../context/context.js';
import {
  findKnownWorkspace,
  isUngrouped,
  listKnownWorkspaces,
  listLinks,
  listRelatives,
  listUnseenWorkspaces,
  saveProjects,
} from '../store/projects.js';
import { listRenamedAbove, spreadExclusions } from './exclusions.js';
import { groupWorkspaces } from './group.js';
import { adoptMoved } from './moves.js';
import { observeWorkspace } from './observe.js';
import { recordWorktrees, refileThreads } from './refile.js';

/** Works out which project `workspace`, the one of `folder`, belongs to. If nothing has changed, it only reads. */
export function identifyWorkspace(context: Context, workspace: string, folder: string): void {
  const { store } = context;
  for (const renamed of listRenamedAbove(store, folder)) observeWorkspace(context, renamed, { withRoots: false });
  const exists = fs.existsSync(workspace);
  if (exists) {
    observeWorkspace(context, workspace, { withRoots: true });
    refileThreads(context, workspace);
    recordWorktrees(context, workspace, folder);
  }
  for (const unseen of listUnseenWorkspaces(store)) observeWorkspace(context, unseen.workspace, { withRoots: false });
  const here = exists ? findKnownWorkspace(store, workspace) : undefined;
  if (here) {
    // A relative may have been replaced, or given a remote of its own.
    for (const each of listRelatives(store, here)) observeWorkspace(context, each.workspace, { withRoots: true });
    adoptMoved(context, here, listRelatives(store, here));
  }
  regroupProjects(context);
}

/** Brings the projects up to date with the workspaces and links. */
export function regroupProjects(context: Context): void {
  const { store } = context;
  if (!isUngrouped(store) || !allowWrites(context)) return;
  store.write(() => {
    saveProjects(store, groupWorkspaces(listKnownWorkspaces(store), listLinks(store)));
    spreadExclusions(context);
  });
}
