/** The notes of injections that go through a hook. No transcript has them. */
import type { Store } from './store.js';

const THROUGH_HOOK = "SELECT key FROM records WHERE tag = 'injected' AND fields ->> 'throughHook'";

/** The keys of those that a hook gave to this thread, oldest first. */
export function listDelivered(store: Store, thread: number): number[] {
  return store.column(
    `${THROUGH_HOOK} AND EXISTS (SELECT 1 FROM entries WHERE record = key AND thread = ?) ORDER BY at`,
    thread,
  );
}

/** The keys of those that no hook has given yet. */
export function listUndelivered(store: Store): number[] {
  return store.column(`${THROUGH_HOOK} AND NOT EXISTS (SELECT 1 FROM entries WHERE record = key)`);
}
