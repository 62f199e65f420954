import type { Context } from '../context/context.js';
import { UsageError } from '../core/errors.js';
import { check, mergeSelected } from '../handoff/merge-states.js';
import type { Merge, MergeOptions } from '../handoff/types.js';
import { sync } from '../import/sync.js';
import { selectStates } from '../threads/selectors.js';

export async function merge(context: Context, selectors: string[], options: MergeOptions): Promise<Merge> {
  if (selectors.length === 0) throw new UsageError('Name the states to merge, such as: memoryctl merge n103 n109');
  check(context, options);
  sync(context, { threads: [options.thread, options.as], selectors });
  return mergeSelected(
    context,
    selectStates(context, selectors, { thread: options.thread, writing: true }).flat(),
    options,
  );
}
