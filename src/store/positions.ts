import type { MemoryRecord } from '../core/records.js';
import { listPlaces } from './entries.js';
import { recordById } from './records.js';
import type { Store } from './store.js';
import { findThread, type Thread } from './threads.js';

/** A record's position in the thread, or -1. */
export function findPosition(store: Store, thread: Thread, id: string | undefined): number {
  const stored = id === undefined ? undefined : recordById(store, id);
  if (!stored) return -1;
  const made = findVirtualPosition(store, stored.record);
  return entryPosition(store, thread, stored.key) ?? (made?.thread.key === thread.key ? made.position : -1);
}

/** A checkpoint or a fold has no entry in its thread, so its position is that of the last record it covers plus 0.5. */
export function findVirtualPosition(
  store: Store,
  record: MemoryRecord,
): { thread: Thread; position: number } | undefined {
  const of = record.type === 'state' ? record.made?.of : undefined;
  const thread = of && findThread(store, of.thread);
  const last = of && recordById(store, of.through);
  const position = thread && last && entryPosition(store, thread, last.key);
  return thread && position !== undefined ? { thread, position: position + 0.5 } : undefined;
}

function entryPosition(store: Store, thread: Thread, record: number): number | undefined {
  return listPlaces(store, record).find((place) => place.thread === thread.key)?.position;
}

/** The last position that a state summarises: its own, or the one before the turns that its host kept verbatim. */
export function findLastCovered(store: Store, thread: Thread, id: string | undefined): number {
  const state = id === undefined ? undefined : recordById(store, id)?.record;
  const kept = findPosition(store, thread, state?.type === 'state' ? state.keptFrom : undefined);
  return kept > 0 ? kept - 1 : findPosition(store, thread, id);
}
