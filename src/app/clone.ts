import type { Context } from '../context/context.js';
import { UsageError } from '../core/errors.js';
import { threadName } from '../core/ids.js';
import { cloneBundle, namesFile } from '../handoff/clone/from-bundle.js';
import { chooseCloneHost, requireReceiver, splitCloneSources } from '../handoff/clone/sources.js';
import { noHostError, writeClone } from '../handoff/clone/write.js';
import { asMerge, MERGE_BUDGET, mergeThreadStates } from '../handoff/create-merge.js';
import { checkMergeOptions } from '../handoff/merge-and-clone.js';
import type { Clone, CloneOptions } from '../handoff/types.js';
import { sync } from '../import/sync.js';
import { blankMerge } from '../merge/blank.js';
import { parseSelector } from '../states/selector.js';
import { readNumberedStates } from '../store/history.js';
import type { Thread } from '../store/threads.js';
import { callerThread, defaultThreads, threadToWrite } from '../threads/default-thread.js';
import { selectStates, type Selected } from '../threads/selectors.js';
import { findSourceThread } from '../threads/source-thread.js';

/** Writes a clone of one state, of a bundle, or with no selector of a thread as it stands. */
export async function clone(context: Context, selector: string | undefined, options: CloneOptions): Promise<Clone> {
  checkMergeOptions(context, options);
  sync(context, { threads: [options.thread, options.as], selectors: selector === undefined ? [] : [selector] });
  if (selector === undefined) return cloneThread(context, threadToWrite(context, options.thread), options);
  const uncompacted = findUncompacted(context, selector, options.thread);
  if (uncompacted) return cloneThread(context, uncompacted, options);
  if (namesFile(context, selector)) return cloneBundle(context, selector, options);
  const all = selectStates(context, [selector], { thread: options.thread, writing: true }).flat();
  if (all.length > 1)
    throw new UsageError(`${selector} names ${all.length} states. To clone them together: memoryctl merge ${selector}`);
  const selected = all[0] as Selected;
  const state = asMerge(context, selected.state);
  const thread = findSourceThread(context, state, [selected], options.thread, options.as === undefined);
  const sources = splitCloneSources(context, state, thread, options.as);
  const host = chooseCloneHost(sources, options);
  if (!host) throw noHostError(selector);
  if (state.copy)
    context.warn("This is only a bundle's state. To carry its messages and evidence too, clone its file.");
  return writeClone(context, { sources, host, options });
}

/** Clones all that the thread remembers, with any loss repaired. */
async function cloneThread(context: Context, thread: Thread, options: CloneOptions): Promise<Clone> {
  if (thread.kind === 'bundle') throw new UsageError(`Thread ${thread.id} is a bundle. Clone its file instead.`);
  if (options.as !== undefined && requireReceiver(context, options.as).key !== thread.key)
    throw new UsageError(
      'To give a whole thread to another: memoryctl handoff -o bundle.json, then memoryctl clone bundle.json --as <thread>',
    );
  const state = mergeThreadStates(context, thread) ?? blankMerge(thread, MERGE_BUDGET);
  const sources = { continued: { thread, state } };
  const host = chooseCloneHost(sources, options);
  if (!host) throw noHostError(threadName(thread));
  return writeClone(context, { sources, host, options });
}

/** The thread that `latest` means, if that thread has no state. */
function findUncompacted(context: Context, text: string, name: string | undefined): Thread | undefined {
  const selector = /(?:^|@)latest$/i.test(text) && !namesFile(context, text) ? parseSelector(text) : undefined;
  if (!selector || !('pick' in selector)) return undefined;
  const named = selector.thread ?? name;
  const isCompacted = ({ key }: Thread): boolean => readNumberedStates(context.store, key).length > 0;
  if (named === undefined && !callerThread(context) && defaultThreads(context).some(isCompacted)) return undefined;
  const thread = threadToWrite(context, named);
  return isCompacted(thread) ? undefined : thread;
}
