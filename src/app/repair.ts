import type { Context } from '../context/context.js';
import { MemoryctlError } from '../core/errors.js';
import { threadName } from '../core/ids.js';
import { MERGE_BUDGET } from '../handoff/create-merge.js';
import { checkMergeOptions, cloneAndSaveMerge, mergeSelected } from '../handoff/merge-and-clone.js';
import type { Merge, MergeOptions } from '../handoff/types.js';
import { sync } from '../import/sync.js';
import { blankMerge } from '../merge/blank.js';
import type { Thread } from '../store/threads.js';
import { listBreaks, listMemoryStates, selectRepair } from '../threads/breaks.js';
import { ambiguousThreadError, defaultThreads, findChosenThread, noThreadsError } from '../threads/default-thread.js';

/** The merge that `status` proposes. */
export async function repair(context: Context, options: MergeOptions): Promise<Merge> {
  checkMergeOptions(context, options);
  sync(context, { threads: [options.thread, options.as] });
  const thread = threadToRepair(context, options.thread);
  const states = listMemoryStates(context.store, thread);
  const breaks = listBreaks(context, thread, states);
  if (breaks.length === 0)
    throw new MemoryctlError(`No loss was found in ${threadName(thread)}. To merge anyway: memoryctl merge n1 latest`);
  const ends = selectRepair(states, breaks);
  if (ends.length === 0)
    return cloneAndSaveMerge(context, blankMerge(thread, options.budget ?? MERGE_BUDGET), thread, options);
  const selected = ends.map(({ state }) => ({ state, thread }));
  return mergeSelected(context, selected, options);
}

function threadToRepair(context: Context, name: string | undefined): Thread {
  const { store } = context;
  const chosen = findChosenThread(context, name);
  if (chosen) return chosen;
  const threads = defaultThreads(context).map((thread) => ({ thread, breaks: listBreaks(context, thread) }));
  if (threads.length === 0) throw noThreadsError(context);
  const open = threads.filter(({ breaks }) => breaks.some((each) => !each.repairedBy));
  const candidates = open.length > 0 ? open : threads.filter(({ breaks }) => breaks.length > 0);
  const broken = candidates.map(({ thread }) => thread);
  if (broken.length > 1) throw ambiguousThreadError(store, 'lost memory', broken);
  if (broken[0]) return broken[0];
  throw new MemoryctlError(
    'No loss was found in the threads of this project. To merge anyway: memoryctl merge n1 latest',
  );
}
