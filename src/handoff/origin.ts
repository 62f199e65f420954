import { threadName } from '../core/ids.js';
import type { MergePart, StateRecord } from '../core/records.js';
import { listPlaces } from '../store/entries.js';
import { readNumberedStates } from '../store/history.js';
import { findVirtualPosition, findPosition, findLastCovered } from '../store/positions.js';
import { recordById, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { listClones, threadByKey, type Thread } from '../store/threads.js';

/** Which thread a state came from. */
export interface Origin {
  /** The thread that holds the turns before it. */
  thread: Thread | undefined;
  /** The name of the thread that made it; empty if it has none. */
  from: string;
  foreign: boolean;
}

/** A state is foreign unless `ownThread` made it, or inherited it by being a fork or a clone of the thread that did. */
export function findOrigin(store: Store, { key, record }: Stored<StateRecord>, ownThread: Thread | undefined): Origin {
  const holders = record.made ? [] : listPlaces(store, key).map((place) => threadByKey(store, place.thread));
  const bundle = record.copy ? holders.find(({ kind }) => kind === 'bundle') : undefined;
  const origin = findVirtualPosition(store, record)?.thread ?? bundle ?? holders[0];
  const foreign = !ownThread || !origin || record.copy === true || !inherits(store, ownThread, origin, holders);
  const thread = foreign ? origin : ownThread;
  return { thread, from: record.from ?? (thread ? threadName(thread) : ''), foreign };
}

/** Whether a state is known to come from another agent than that of `ownThread`. */
export function isForeign(store: Store, id: string, ownThread: Thread): boolean {
  const stored = recordById(store, id);
  if (stored?.record.type !== 'state') return false;
  // A foreign text state is never placed in a clone's history, so one that is there is the thread's own.
  if (stored.record.kind !== 'opaque' && findPosition(store, ownThread, id) >= 0) return false;
  return findOrigin(store, stored as Stored<StateRecord>, ownThread).foreign;
}

export function isForeignPart(store: Store, part: MergePart, ownThread: Thread): boolean {
  return (part.kind === 'text' && part.from !== undefined) || isForeign(store, part.id, ownThread);
}

/** The last position in a thread that a merge covers. Foreign states cover none of its turns. */
export function findLastOwnPosition(store: Store, thread: Thread, state: StateRecord | undefined): number {
  const newest = state?.merge?.sources.findLast((id) => !isForeign(store, id, thread));
  return findLastCovered(store, thread, newest);
}

/** Whether `ownThread` is, or descends from, a thread that has the state by other means than a merge. */
function inherits(store: Store, ownThread: Thread, origin: Thread, holders: Thread[]): boolean {
  const hasMerge = ({ key }: Thread): boolean =>
    readNumberedStates(store, key).some(({ state }) => state.kind === 'merged');
  const isAncestor = (thread: Thread): boolean =>
    thread.key === ownThread.key ||
    [thread, ...listClones(store, thread)].some(
      ({ cloneOf }) => findPosition(store, ownThread, cloneOf ?? undefined) >= 0,
    );
  return isAncestor(origin) || holders.some((thread) => isAncestor(thread) && !hasMerge(thread));
}
