import { MemoryctlError, UsageError } from '../core/errors.js';
import { displayable } from '../core/frame.js';
import { refOf, stateRef, threadName } from '../core/ids.js';
import type { MergeInfo, StateRecord } from '../core/records.js';
import { tokensOf } from '../core/tokens.js';
import { findHost, HOSTS, requireHost } from '../hosts/index.js';
import { mergeStates } from '../merge/merge.js';
import { derive } from '../recall/searchable.js';
import { insertRecord } from '../store/records.js';
import type { Thread } from '../store/threads.js';
import { writeClone } from './clone.js';
import { positive, requireDurable, type Context } from './context.js';
import { sync } from './import/sync.js';
import { callerThread, defaultThreads, noThreads, requireThread } from './naming.js';
import { ambiguous, holdersOf, selectStates, timelinesOf, type Selected } from './resolve.js';
import { partInfo } from './show.js';
import { breaksOf, ownStates, repairStart } from './status.js';
import type { Clone, CloneOptions, Merge, MergeOptions } from './types.js';

const DEFAULT_BUDGET = 8000;

export function merge(context: Context, selectors: string[], options: MergeOptions): Merge {
  if (selectors.length === 0) throw new UsageError('Name the states to merge, such as: memoryctl merge n103 n109');
  check(context, options);
  return mergeSelected(
    context,
    selectStates(context, selectors, { thread: options.thread, writing: true }).flat(),
    options,
  );
}

/** The merge that `status` proposes. */
export function repair(context: Context, options: MergeOptions): Merge {
  check(context, options);
  sync(context, { threads: [options.thread] });
  const thread = threadToRepair(context, options.thread);
  const states = ownStates(context.store, thread);
  const breaks = breaksOf(context, thread, states);
  if (breaks.length === 0)
    throw new MemoryctlError(`No loss was found in ${threadName(thread)}. To merge anyway: memoryctl merge n1 latest`);
  const ends = [repairStart(states, breaks), ...states.slice(-1)];
  return mergeSelected(
    context,
    ends.map(({ state }) => ({ state, thread })),
    options,
  );
}

/** Writes a clone of one state. A state that is not a merge is carried whole, as the merge of itself. */
export function clone(context: Context, selector: string, options: CloneOptions): Clone {
  check(context, options);
  const [selected, ...more] = selectStates(context, [selector], { thread: options.thread, writing: true }).flat() as [
    Selected,
    ...Selected[],
  ];
  if (more.length > 0)
    throw new UsageError(
      `${selector} names ${more.length + 1} states. To clone them together: memoryctl merge ${selector}`,
    );
  const { state: named } = selected;
  const state = named.merge
    ? named
    : merged(context, [named], Math.max(DEFAULT_BUDGET, 2 * tokensOf(named.text)), true);
  const written = cloneIfPossible(
    context,
    state,
    sourceThread(context, state, [selected], options.thread, true),
    options,
  );
  if (written) return written;
  throw new UsageError(
    `${selector} does not come from one thread of a host. Say which host gets the clone: --to ${HOSTS.map((host) => host.name).join(' or --to ')}`,
  );
}

function check(context: Context, options: MergeOptions): void {
  if (options.to !== undefined) requireHost(options.to);
  if (options.budget !== undefined) positive('budget', options.budget);
  if (options.cloneBudget !== undefined) positive('clone budget', options.cloneBudget);
  if (!options.dryRun) requireDurable(context);
}

function mergeSelected(context: Context, selected: Selected[], options: MergeOptions): Merge {
  const state = merged(
    context,
    selected.map((each) => each.state),
    options.budget ?? DEFAULT_BUDGET,
    options.only ?? false,
  );
  const cloning = options.clone !== false && !options.dryRun;
  const thread = sourceThread(context, state, selected, options.thread, cloning);
  const written = cloning ? cloneIfPossible(context, state, thread, options) : null;
  if (!options.dryRun) context.store.write(() => insertRecord(context.store, state, null, derive(state)));
  const { sources, parts, omitted, restored, budget } = state.merge as MergeInfo;
  const omittedBy: Merge['omittedBy'] = {};
  for (const { reason } of omitted) omittedBy[reason] = (omittedBy[reason] ?? 0) + 1;
  return {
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
}

function merged(context: Context, named: StateRecord[], budget: number, only: boolean): StateRecord {
  const timelines = timelinesOf(context.store, named);
  const { state, warnings } = mergeStates(named, timelines, { budget, only });
  for (const warning of warnings) context.warn(warning);
  return state;
}

function cloneIfPossible(
  context: Context,
  state: StateRecord,
  thread: Thread | undefined,
  options: CloneOptions,
): Clone | null {
  const host = findHost(options.to ?? thread?.host ?? '');
  return host ? writeClone(context, { state, thread, host, budget: options.cloneBudget }) : null;
}

/** The thread that holds all the merge's sources. Forks share states, so the way they were named decides first. */
function sourceThread(
  context: Context,
  state: StateRecord,
  selected: Selected[],
  name: string | undefined,
  strict: boolean,
): Thread | undefined {
  const { store } = context;
  const holders = (state.merge?.sources ?? []).map((id) => holdersOf(store, id));
  const [first = []] = holders;
  const able = first.filter(({ key }) => holders.every((each) => each.some((thread) => thread.key === key)));
  const newestFirst = selected.toSorted(
    (a, b) => (b.state.at ?? 0) - (a.state.at ?? 0) || (a.thread?.key ?? 0) - (b.thread?.key ?? 0),
  );
  const preferred = [
    name === undefined ? undefined : requireThread(store, name),
    ...newestFirst.map((each) => each.thread),
    callerThread(context),
  ];
  const chosen = preferred.find((thread) => able.some(({ key }) => key === thread?.key));
  if (chosen) return chosen;
  const candidates = able.filter((thread) => !thread.unused && thread.parent === null);
  if (candidates.length > 1 && strict) throw ambiguous(store, 'these states', candidates);
  return candidates[0] ?? able[0];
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
