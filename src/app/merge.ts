import type { Context } from '../context/context.js';
import { UsageError } from '../core/errors.js';
import { checkMergeOptions, mergeSelected } from '../handoff/merge-and-clone.js';
import type { Merge, MergeOptions } from '../handoff/types.js';
import { sync } from '../import/sync.js';
import { selectStates } from '../threads/selectors.js';

/** Merges the selected states into one, stores it, and writes a clone: a new thread that starts with that memory. */
export async function merge(context: Context, selectors: string[], options: MergeOptions): Promise<Merge> {
  if (selectors.length === 0) throw new UsageError('Name the states to merge, such as: memoryctl merge n103 n109');
  checkMergeOptions(context, options);
  sync(context, { threads: [options.thread, options.as], selectors });
  const selected = selectStates(context, selectors, { thread: options.thread, writing: true }).flat();
  return mergeSelected(context, selected, options);
}
