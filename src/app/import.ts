import { requireDurable, type Context } from '../context/context.js';
import { UsageError } from '../core/errors.js';
import { timeFrom } from '../core/options.js';
import { HOSTS } from '../hosts/index.js';
import { importPaths } from '../import/inputs.js';
import type { ImportOptions, ImportResult } from '../import/types.js';
import { findThread } from '../store/threads.js';

export function runImport(context: Context, paths: string[], options: ImportOptions): Promise<ImportResult> {
  requireDurable(context);
  const at = options.at === undefined ? undefined : timeFrom('--at', options.at);
  const owner = HOSTS.find(({ name }) => findThread(context.store, { host: name, id: options.thread ?? '' }));
  if (owner)
    throw new UsageError(
      `--thread ${options.thread} is a ${owner.title} thread, which only its own transcript adds to. Choose another name.`,
    );
  return importPaths(context, paths, { at, thread: options.thread });
}
