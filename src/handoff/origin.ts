import { threadName } from '../core/ids.js';
import type { MergePart, StateRecord } from '../core/records.js';
import { placesOf } from '../store/entries.js';
import { statesOf } from '../store/history.js';
import { madePlace, positionIn, reachOf } from '../store/positions.js';
import { recordById, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { clonesOf, threadByKey, type Thread } from '../store/threads.js';

/** Whose memory a state is. */
export interface Origin {
  /** The thread that holds the turns before it. */
  thread: Thread | undefined;
  /** The name of the thread that made it; empty if it has none. */
  from: string;
  foreign: boolean;
}

/** A clone can hold another agent's state too. That of its own source comes with the source's history. */
export function originOf(store: Store, { key, record }: Stored<StateRecord>, own: Thread | undefined): Origin {
  const holders = record.made ? [] : placesOf(store, key).map((place) => threadByKey(store, place.thread));
  const bundle = record.copy ? holders.find(({ kind }) => kind === 'bundle') : undefined;
  const origin = madePlace(store, record)?.thread ?? bundle ?? holders[0];
  const foreign = !own || !origin || record.copy === true || !inherits(store, own, origin, holders);
  const thread = foreign ? origin : own;
  return { thread, from: record.from ?? (thread ? threadName(thread) : ''), foreign };
}

/** Whether a state is known to be another agent's than `own`'s. */
export function isForeign(store: Store, id: string | undefined, own: Thread): boolean {
  const stored = id === undefined ? undefined : recordById(store, id);
  if (stored?.record.type !== 'state') return false;
  // Of the states of others, only the encrypted ones are placed in a clone's history.
  if (stored.record.kind !== 'opaque' && positionIn(store, own, id) >= 0) return false;
  return originOf(store, stored as Stored<StateRecord>, own).foreign;
}

export function isForeignPart(store: Store, part: MergePart, own: Thread): boolean {
  return (part.kind === 'text' && part.from !== undefined) || isForeign(store, part.id, own);
}

/** The last position of a thread that its own states in a merge account for. Those of others tell nothing of its turns. */
export function ownReach(store: Store, thread: Thread, state: StateRecord | undefined): number {
  const newest = state?.merge?.sources.findLast((id) => !isForeign(store, id, thread));
  return reachOf(store, thread, newest);
}

/** Whether `own` is, or goes on from, a thread that came by a state without being given it. */
function inherits(store: Store, own: Thread, origin: Thread, holders: Thread[]): boolean {
  const wasGiven = ({ key }: Thread): boolean => statesOf(store, key).some(({ state }) => state.kind === 'merged');
  const leadsToOwn = (thread: Thread): boolean =>
    thread.key === own.key ||
    [thread, ...clonesOf(store, thread)].some(({ cloneOf }) => positionIn(store, own, cloneOf ?? undefined) >= 0);
  return leadsToOwn(origin) || holders.some((thread) => leadsToOwn(thread) && !wasGiven(thread));
}
