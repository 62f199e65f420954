import { MemoryctlError, UsageError } from '../core/errors.js';
import { displayable } from '../core/frame.js';
import { refOf, stateRef, threadName } from '../core/ids.js';
import type { MergeInfo, StateRecord } from '../core/records.js';
import type { Host } from '../hosts/host.js';
import { findHost, requireHost } from '../hosts/index.js';
import { blankMerge } from '../merge/blank.js';
import { parseSelector } from '../states/selector.js';
import { statesOf } from '../store/history.js';
import type { Thread } from '../store/threads.js';
import { noHost, writeClone } from './clone.js';
import { secondsOf } from './codex/errand.js';
import { fold } from './codex/fold.js';
import { positive, requireDurable, type Context } from './context.js';
import { castOf, requireReceiver, type Cast } from './handoff/cast.js';
import { asMerge, keepMerge, memoryOf, MERGE_BUDGET, merged } from './handoff/memory-of.js';
import { cloneBundle, namesFile } from './handoff/receive.js';
import { rememberSource, sourceThread, threadToWrite } from './handoff/source.js';
import { sync } from './import/sync.js';
import { callerThread, defaultThreads, noThreads, requireThread } from './naming.js';
import { ambiguous, selectStates, type Selected } from './resolve.js';
import { partInfo } from './show.js';
import { breaksOf, ownStates, selectRepair } from './status.js';
import type { Clone, CloneOptions, Merge, MergeOptions } from './types.js';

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

/** The merge that `status` proposes. */
export async function repair(context: Context, options: MergeOptions): Promise<Merge> {
  check(context, options);
  sync(context, { threads: [options.thread, options.as] });
  const thread = threadToRepair(context, options.thread);
  const states = ownStates(context.store, thread);
  const breaks = breaksOf(context, thread, states);
  if (breaks.length === 0)
    throw new MemoryctlError(`No loss was found in ${threadName(thread)}. To merge anyway: memoryctl merge n1 latest`);
  const ends = selectRepair(states, breaks);
  if (ends.length === 0)
    return finishMerge(context, blankMerge(thread, options.budget ?? MERGE_BUDGET), thread, options);
  return mergeSelected(
    context,
    ends.map(({ state }) => ({ state, thread })),
    options,
  );
}

/** Writes a clone of one state, of a bundle, or with no selector of a thread as it stands. */
export function clone(context: Context, selector: string | undefined, options: CloneOptions): Clone {
  check(context, options);
  sync(context, { threads: [options.thread, options.as], selectors: selector === undefined ? [] : [selector] });
  if (selector === undefined) return cloneThread(context, threadToWrite(context, options.thread), options);
  const uncompacted = findUncompacted(context, selector, options.thread);
  if (uncompacted) return cloneThread(context, uncompacted, options);
  if (namesFile(context, selector)) return cloneBundle(context, selector, options);
  const [selected, ...more] = selectStates(context, [selector], { thread: options.thread, writing: true }).flat() as [
    Selected,
    ...Selected[],
  ];
  if (more.length > 0)
    throw new UsageError(
      `${selector} names ${more.length + 1} states. To clone them together: memoryctl merge ${selector}`,
    );
  const state = asMerge(context, selected.state);
  const thread = sourceThread(context, state, [selected], options.thread, options.as === undefined);
  const cast = castFor(context, state, thread, options);
  const host = hostFor(cast, options);
  if (!host) throw noHost(selector);
  if (state.copy)
    context.warn("This is only a bundle's state. To carry its messages and evidence too, clone its file.");
  return writeClone(context, { cast, host, options });
}

/** All that the thread remembers, with any loss repaired. */
function cloneThread(context: Context, thread: Thread, options: CloneOptions): Clone {
  if (thread.kind === 'bundle') throw new UsageError(`Thread ${thread.id} is a bundle. Clone its file instead.`);
  if (options.as !== undefined && requireReceiver(context, options.as).key !== thread.key)
    throw new UsageError(
      'To give a whole thread to another: memoryctl handoff -o bundle.json, then memoryctl clone bundle.json --as <thread>',
    );
  const cast = { own: { thread, state: memoryOf(context, thread) ?? blankMerge(thread, MERGE_BUDGET) } };
  const host = hostFor(cast, options);
  if (!host) throw noHost(threadName(thread));
  return writeClone(context, { cast, host, options });
}

/** The thread that `latest` means, if that thread has no state. */
function findUncompacted(context: Context, text: string, name: string | undefined): Thread | undefined {
  const selector = /(?:^|@)latest$/i.test(text) && !namesFile(context, text) ? parseSelector(text) : undefined;
  if (!selector || !('pick' in selector)) return undefined;
  const named = selector.thread ?? name;
  const isCompacted = ({ key }: Thread): boolean => statesOf(context.store, key).length > 0;
  if (named === undefined && !callerThread(context) && defaultThreads(context).some(isCompacted)) return undefined;
  const thread = threadToWrite(context, named);
  return isCompacted(thread) ? undefined : thread;
}

function check(context: Context, options: MergeOptions): void {
  if (options.to !== undefined) requireHost(options.to);
  if (options.budget !== undefined) positive('budget', options.budget);
  if (options.cloneBudget !== undefined) positive('clone budget', options.cloneBudget);
  secondsOf(options);
  if (!options.dryRun) requireDurable(context);
}

async function mergeSelected(context: Context, selected: Selected[], options: MergeOptions): Promise<Merge> {
  const named = selected.map((each) => each.state);
  const state = merged(context, named, options.budget ?? MERGE_BUDGET, options.only ?? false);
  const thread = sourceThread(
    context,
    state,
    selected,
    options.thread,
    writesClone(options) && options.as === undefined,
  );
  return finishMerge(context, state, thread, options);
}

function writesClone(options: MergeOptions): boolean {
  return options.clone !== false && !options.dryRun;
}

/** Stores a merge and writes its clone, as the options ask. */
async function finishMerge(
  context: Context,
  state: StateRecord,
  thread: Thread | undefined,
  options: MergeOptions,
): Promise<Merge> {
  const cast = castFor(context, state, thread, options);
  const host = writesClone(options) ? hostFor(cast, options) : undefined;
  if (options.fold && host && !host.clones.readsOpaque)
    throw new UsageError(
      `${host.title} cannot read the encrypted state that --fold makes. Leave it out, or add --to codex.`,
    );
  const folded = options.fold && !options.dryRun ? await fold(context, cast, options) : undefined;
  const written = host ? cloneOf(context, folded?.cast ?? cast, host, options, folded?.state) : null;
  if (!options.dryRun) {
    keepMerge(context, state);
    if (thread) rememberSource(context, state, thread);
  }

  const { sources, parts, omitted, restored, budget } = state.merge as MergeInfo;
  const omittedBy: Merge['omittedBy'] = {};
  for (const { reason } of omitted) omittedBy[reason] = (omittedBy[reason] ?? 0) + 1;
  const result = {
    ref: refOf(state),
    sources: sources.map(stateRef),
    parts: parts.map(partInfo),
    text: displayable(state.text),
    omitted: omitted.length,
    omittedBy,
    restored,
    budget,
    thread: thread ? { host: thread.host, id: thread.id } : null,
    clone: written,
  };
  if (!folded) return result;
  const ref = refOf(folded.state);
  const unfolded = { ref: result.ref, parts: result.parts, text: result.text };
  return { ...result, ref, parts: [{ ref, kind: 'opaque', label: ref }], text: '', unfolded };
}

/** A fold has cost quota, so the user is told that it is safe if its clone cannot be written. */
function cloneOf(
  context: Context,
  cast: Cast,
  host: Host,
  options: CloneOptions,
  folded: StateRecord | undefined,
): Clone {
  try {
    return writeClone(context, { cast, host, options });
  } catch (error) {
    if (folded) context.warn(`The fold is stored. To try its clone again: memoryctl clone ${refOf(folded)}`);
    throw error;
  }
}

function castFor(context: Context, state: StateRecord, source: Thread | undefined, { as }: CloneOptions): Cast {
  return castOf(context, state, source, as === undefined ? undefined : requireReceiver(context, as));
}

function hostFor({ own }: Cast, { to }: CloneOptions): Host | undefined {
  return findHost(to ?? own?.thread.host ?? '');
}

function threadToRepair(context: Context, name: string | undefined): Thread {
  const { store } = context;
  const chosen = name === undefined ? callerThread(context) : requireThread(store, name);
  if (chosen) return chosen;
  const threads = defaultThreads(context).map((thread) => ({ thread, breaks: breaksOf(context, thread) }));
  if (threads.length === 0) throw noThreads(context);
  const open = threads.filter(({ breaks }) => breaks.some((each) => !each.repairedBy));
  const broken = (open.length > 0 ? open : threads.filter(({ breaks }) => breaks.length > 0)).map(
    ({ thread }) => thread,
  );
  if (broken.length > 1) throw ambiguous(store, 'lost memory', broken);
  if (broken[0]) return broken[0];
  throw new MemoryctlError(
    'No loss was found in the threads of this workspace. To merge anyway: memoryctl merge n1 latest',
  );
}
