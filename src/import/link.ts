import { listEntries, listPlaces, replaceEntries, type Place } from '../store/entries.js';
import { keyBeforeForgotten } from '../store/forgotten.js';
import { findMissingNote } from '../store/injections.js';
import { keyOfRecord } from '../store/records.js';
import type { Store } from '../store/store.js';
import {
  attachThread,
  findThread,
  markLinked,
  summariseThread,
  unlinkedThreads,
  listWorkspaces,
  type Base,
} from '../store/threads.js';
import { historyThrough, inherit } from './arrange.js';

/** Gives forks and clones the history that they continue, as soon as the store has it, whichever came first. */
export function linkThreads(store: Store): void {
  for (let linked = true; linked;) {
    const waiting = unlinkedThreads(store);
    const ready = waiting.flatMap(({ key, base }) => {
      const source = findSource(store, key, base);
      return source ? [{ key, base, source }] : [];
    });
    // A fork of a fork waits until its source has its own history.
    const first = ready.filter(({ source }) => !ready.some(({ key }) => key === source.thread));
    linked = ready.length > 0;
    for (const { key, base, source } of first.length > 0 ? first : ready)
      store.write(() => link(store, key, base, source));
  }
  while (findMissingNote(store)) store.write(() => addMissingNote(store));
}

/** Where the history that a thread continues ends, if the store has it. */
export function findSource(store: Store, thread: number, base: Base): Place | undefined {
  const record = lastInherited(store, base);
  const places = record === undefined ? [] : listPlaces(store, record).filter((place) => place.thread !== thread);
  if (base.thread) {
    const named = findThread(store, base.thread);
    return places.find((place) => place.thread === named?.key);
  }
  return places.filter((place) => place.position > 0).sort((a, b) => b.position - a.position)[0];
}

/** A fork that copies its source's transcript has no base, and no transcript has the note of a hook's injection. */
function addMissingNote(store: Store): void {
  const missing = findMissingNote(store);
  if (!missing) return;
  const before = listEntries(store, missing.fork);
  const after = before.flatMap((entry) =>
    entry.record === missing.before ? [{ record: missing.note, live: entry.live, isState: 0 }, entry] : entry,
  );
  replaceEntries(store, missing.fork, before, after);
  summariseThread(store, missing.fork);
}

function lastInherited(store: Store, { record }: Base): number | undefined {
  return keyOfRecord(store, record) ?? keyBeforeForgotten(store, record) ?? undefined;
}

function link(store: Store, thread: number, base: Base, source: Place): void {
  const before = listEntries(store, thread);
  const history = historyThrough(listEntries(store, source.thread), lastInherited(store, base) ?? -1);
  replaceEntries(store, thread, before, inherit(history, before));
  markLinked(store, thread, true);
  summariseThread(store, thread);
  for (const workspace of listWorkspaces(store, source.thread)) attachThread(store, thread, workspace);
}
