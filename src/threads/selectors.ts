import type { Context } from '../context/context.js';
import { MemoryctlError, UsageError } from '../core/errors.js';
import { parseRef, formatRef, threadName } from '../core/ids.js';
import type { StateRecord, Timeline } from '../core/records.js';
import { formatStateLabel } from '../core/state.js';
import { describeStates, parseSelector, pickStates, type Pick } from '../states/selector.js';
import { readNumberedStates } from '../store/history.js';
import { findVirtualPosition } from '../store/positions.js';
import { NOTE_TAGS, recordById, recordsByPrefix, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { threadsHolding, type Thread } from '../store/threads.js';
import {
  ambiguousThreadError,
  defaultThreads,
  keepNearest,
  findChosenThread,
  mostRecent,
  noThreadsError,
} from './default-thread.js';
import { refuseIfForgotten, requireThread } from './names.js';

/** A selected state, and the thread in which it was looked up. A ref is looked up in no thread. */
export interface Selected {
  state: StateRecord;
  thread?: Thread;
}

export interface SelectOptions {
  thread?: string;
  /** A command that writes refuses to guess between threads. */
  writing: boolean;
}

const TAGS: Record<string, readonly string[]> = {
  s: ['state'],
  c: ['command'],
  m: ['user', 'assistant', ...NOTE_TAGS],
};

/** Finds the states that each selector names. */
export function selectStates(context: Context, texts: string[], options: SelectOptions): Selected[][] {
  const selectors = texts.map(parseSelector);
  const names = selectors.flatMap((each) => ('pick' in each ? (each.thread ?? []) : []));
  const { store } = context;
  const unqualified = selectors.flatMap((each) => ('pick' in each && each.thread === undefined ? [each] : []));
  const common = unqualified.length > 0 ? chooseCommonThread(context, unqualified, options, names) : undefined;
  return selectors.map((selector) => {
    if ('ref' in selector) {
      const { record } = requireRecord(store, selector.ref);
      if (record.type === 'state') return [{ state: record }];
      throw new UsageError(`${selector.text} is a ${record.type}, not a state. To list the states: memoryctl states`);
    }
    const thread = selector.thread === undefined ? (common as Thread) : requireThread(store, selector.thread);
    const states = readNumberedStates(store, thread.key);
    const picked = pickStates(states, selector.pick);
    if (picked.length > 0) return picked.map(({ state }) => ({ state, thread }));
    throw new MemoryctlError(
      `${threadName(thread)} has no state ${selector.text.split('@').at(-1)}. It has ${describeStates(states)}.`,
    );
  });
}

/** The one record that a ref or a selector names. */
export function selectRecord(
  context: Context,
  text: string,
  thread: string | undefined,
): { stored: Stored; thread?: Thread } {
  if (/^[scm]_/i.test(text) && !text.includes('@')) {
    const stored = requireRecord(context.store, text);
    return { stored, thread: thread === undefined ? undefined : requireThread(context.store, thread) };
  }
  const all = selectStates(context, [text], { thread, writing: false }).flat();
  if (all.length > 1) throw new UsageError(`${text} names ${all.length} states. Name one.`);
  const selected = all[0] as Selected;
  return { stored: requireRecord(context.store, `s_${selected.state.id}`), thread: selected.thread };
}

export function requireRecord(store: Store, ref: string): Stored {
  const parsed = parseRef(ref);
  if (!parsed)
    throw new UsageError(
      `"${ref}" is not a ref. A ref is s_, c_ or m_ and some hex digits, as recall and log print them.`,
    );
  const find = (hex: string): Stored[] => recordsByPrefix(store, hex, TAGS[parsed.prefix] ?? [], 5);
  const found = find(parsed.hex);
  if (found.length === 1) return found[0] as Stored;
  if (found.length > 1) {
    const longer = found.map(
      ({ record }) => `${parsed.prefix}_${record.id.slice(0, Math.max(10, parsed.hex.length + 2))}`,
    );
    throw new UsageError(`${ref} fits several records, such as ${longer.join(', ')}. Give more digits.`);
  }
  refuseIfForgotten(store, ref);
  let close: Stored[] = [];
  for (let digits = parsed.hex.length - 1; digits >= 0 && close.length === 0; digits--)
    close = find(parsed.hex.slice(0, digits));
  const refs = close.slice(0, 3).map(({ record }) => formatRef(record));
  const hint = refs.length > 0 ? ` Nearest: ${refs.join(', ')}.` : '';
  throw new MemoryctlError(`No record ${ref}.${hint} To find one: memoryctl recall "<words>"`);
}

export function listThreadsWithRecord(store: Store, id: string): Thread[] {
  const stored = recordById(store, id);
  if (!stored) return [];
  const origin = findVirtualPosition(store, stored.record)?.thread;
  return [...(origin ? [origin] : []), ...threadsHolding(store, stored.key)];
}

/** The timelines of every thread that holds these states, or what the merges among them were made from. */
export function readTimelines(store: Store, states: StateRecord[]): Timeline[] {
  const found = new Map<number, { thread: Thread; timeline: Timeline }>();
  const branches: Timeline[] = [];
  const ids = new Set(states.flatMap((state) => [state.id, ...(state.merge?.leaves ?? [])]));
  for (const id of ids) {
    for (const thread of listThreadsWithRecord(store, id).filter(({ key }) => !found.has(key))) {
      const timeline = { thread: { host: thread.host, id: thread.id }, states: readNumberedStates(store, thread.key) };
      found.set(thread.key, { thread, timeline });
      for (const leaf of timeline.states.flatMap(({ state }) => state.merge?.leaves ?? [])) ids.add(leaf);
    }
    branches.push(...buildBranchTimeline(store, id));
  }
  // Originals come first, oldest first, so that a later fork or clone does not change how a merge labels its parts.
  const rank = ({ kind, cloneOf }: Thread): number => (kind === 'bundle' ? 2 : Number(cloneOf !== null));
  const sorted = [...found.values()].sort((a, b) => rank(a.thread) - rank(b.thread) || a.thread.key - b.thread.key);
  const timelines = sorted.map(({ timeline }) => timeline);
  return timelines.toSpliced(sorted.filter(({ thread }) => rank(thread) === 0).length, 0, ...branches);
}

/** The timeline of a checkpoint or a fold: its thread's states up to when it was made, and then itself, like a fork. */
function buildBranchTimeline(store: Store, id: string): Timeline[] {
  const state = recordById(store, id)?.record;
  const place = state && findVirtualPosition(store, state);
  if (state?.type !== 'state' || !place) return [];
  const before = readNumberedStates(store, place.thread.key).filter(({ position }) => position < place.position);
  return [{ thread: { host: place.thread.host, id: place.thread.id }, states: [...before, { state, number: null }] }];
}

/** A selector that names the state again: `<handle>@n4`, or a merge's ref. */
export function formatSelector(handle: string, placed: Timeline['states'][number]): string {
  return placed.number === null ? formatStateLabel(placed) : `${handle}@${formatStateLabel(placed)}`;
}

/** Chooses the thread for selectors that name none, such as `n103`. */
function chooseCommonThread(
  context: Context,
  unqualified: { text: string; pick: Pick }[],
  { thread, writing }: SelectOptions,
  names: string[],
): Thread {
  const { store } = context;
  const chosen = findChosenThread(context, thread);
  if (chosen) return chosen;
  const threads = defaultThreads(context);
  if (threads.length === 0) throw noThreadsError(context);
  const candidates = threads.filter(({ key }) => {
    const states = readNumberedStates(store, key);
    return unqualified.every(({ pick }) => pickStates(states, pick).length > 0);
  });
  const wanted = unqualified.map(({ text }) => text).join(' and ');
  // In `7f3a@n1 n3`, n3 is also looked up in 7f3a.
  const named = candidates.filter(({ key }) => names.some((name) => requireThread(store, name).key === key));
  if (named.length === 1) return named[0] as Thread;
  const nearest = keepNearest(context, candidates);
  if (nearest.length > 1 && writing) throw ambiguousThreadError(store, wanted, nearest);
  if (nearest.length > 0 || threads.length === 1) return mostRecent(context, nearest.length > 0 ? nearest : threads);
  const ranges = threads
    .map((each) => ({ each, states: readNumberedStates(store, each.key) }))
    .filter(({ states }) => states.length > 0);
  const lines = ranges.slice(0, 8).map(({ each, states }) => `\n  ${threadName(each)} has ${describeStates(states)}`);
  throw new MemoryctlError(
    `No thread of this project has ${wanted}.${lines.join('') || ' None of them has been compacted yet.'}`,
  );
}
