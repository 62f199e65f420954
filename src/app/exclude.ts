import fs from 'node:fs';
import path from 'node:path';
import { requireDurable, type Context } from '../context/context.js';
import { MemoryctlError, findNearest, UsageError } from '../core/errors.js';
import { identifyProject } from '../import/identify.js';
import { realPath } from '../io/files.js';
import type { ExcludeOptions, Exclusions } from '../maintenance/types.js';
import { isExcluded, listCounterparts, spreadExclusions } from '../projects/exclusions.js';
import { identifyWorkspace } from '../projects/identify.js';
import { resolveWorkspace } from '../projects/resolve.js';
import { addExcluded, excludedFolders, removeExcluded } from '../store/excluded.js';
import { listStoredThreads } from '../store/threads.js';
import { resetSkippedImports } from '../store/transcripts.js';

/** Changes the list of folders whose threads are not imported, and gives it. It imports nothing itself. */
export function exclude(context: Context, names: string[], { remove }: ExcludeOptions): Exclusions {
  if (remove && names.length === 0)
    throw new UsageError('Name the folder to import again. To list them: memoryctl exclude');
  if (names.includes('')) throw new UsageError('The name of a folder is empty. For this folder: memoryctl exclude .');
  if (names.length > 0) requireDurable(context);
  const { store } = context;
  const folders = names.map((name) => realPath(path.resolve(context.cwd, name)));
  identifyProject(context);
  for (const folder of folders) identifyWorkspace(context, resolveWorkspace(store, folder), folder);
  if (folders.length > 0)
    store.write(() => folders.forEach((folder) => (remove ? removeFolder : addFolder)(context, folder)));
  const threads = listStoredThreads(store).filter((thread) => thread.parent === null);
  return {
    excluded: excludedFolders(store).map((folder) => ({
      folder,
      stored: threads
        .filter(({ cwd }) => cwd && isExcluded(store, cwd, [folder]))
        .map(({ host, id }) => ({ host, id })),
    })),
  };
}

function addFolder(context: Context, folder: string): void {
  const stats = fs.statSync(folder, { throwIfNoEntry: false });
  if (stats && !stats.isDirectory())
    throw new UsageError(`${folder} is a file. Name the folder that the agent ran in.`);
  if (!stats) context.warn(`${folder} does not exist now. It is excluded all the same.`);
  addExcluded(context.store, folder);
  spreadExclusions(context);
}

function removeFolder({ store }: Context, folder: string): void {
  const removed = listCounterparts(store, folder).filter((each) => removeExcluded(store, each));
  if (removed.length > 0) return resetSkippedImports(store);
  const close = findNearest(folder, excludedFolders(store), (each) => [each]);
  throw new MemoryctlError(`${folder} is not excluded.${close.length > 0 ? ` Nearest: ${close.join(', ')}.` : ''}`);
}
