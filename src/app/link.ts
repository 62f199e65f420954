import path from 'node:path';
import { requireDurable, type Context } from '../context/context.js';
import { UsageError } from '../core/errors.js';
import { identifyProject } from '../import/identify.js';
import { listStale } from '../import/stale.js';
import { sync } from '../import/sync.js';
import { realPath } from '../io/files.js';
import { findCurrentCheckout, listTopWorkspaces } from '../projects/checkouts.js';
import { linkFolder, listOrphans, unlinkFolder } from '../projects/links.js';
import { isGone } from '../projects/observe.js';
import { listStoredThreads } from '../store/threads.js';
import { discoverAll } from '../threads/discover.js';

export interface LinkOptions {
  /** Take the folder out of this project. */
  remove?: boolean;
}

export interface Project {
  /** The top folder of each of its workspaces. `gone` if nothing, or something else, is there now. */
  folders: { folder: string; gone: boolean }[];
  threads: number;
  /** The folders that have threads, are gone, and belong to no project that is still here. Those of this name are first. */
  orphans: string[];
}

/** Joins a folder's project to this one, or parts them, and describes this project. */
export function link(context: Context, name: string | undefined, { remove }: LinkOptions): Project {
  if (name === '' || name?.includes('\0') || (remove && name === undefined))
    throw new UsageError("Name the project's other folder. To list them: memoryctl link");
  if (name !== undefined) {
    requireDurable(context);
    identifyProject(context);
    // This looks up where each transcript was started, and imports nothing.
    listStale(context, discoverAll(context), {});
    // A backup from Windows names its folders so.
    const folder = /^[a-z]:\\/i.test(name) && path.sep === '/' ? name : realPath(path.resolve(context.cwd, name));
    (remove ? unlinkFolder : linkFolder)(context, folder);
  }
  sync(context);
  const { store, workspace } = context;
  const ownName = path.basename(findCurrentCheckout(context));
  const isNamesake = (folder: string): number => Number(path.basename(folder) === ownName);
  const orphans = [...new Set(listOrphans(context).map(({ folder }) => folder))];
  return {
    folders: listTopWorkspaces(context, workspace).map((each) => ({ folder: each.folder, gone: isGone(each) })),
    threads: listStoredThreads(store, workspace).filter(({ kind, parent }) => parent === null && kind !== 'run').length,
    orphans: orphans.reverse().sort((a, b) => isNamesake(b) - isNamesake(a)),
  };
}
