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

/** A note that a fork lacks, and the record in the fork that it goes before. */
export interface MissingNote {
  fork: number;
  note: number;
  before: number;
}

/**
 * A hook's text is saved with the record after its note, so a fork that has copied that record has the text too. A note
 * that a merge follows is from before a clone was made, and what comes after it there can be any thread's.
 */
export function findMissingNote(store: Store): MissingNote | undefined {
  return store.get(
    `SELECT copy.thread AS fork, note.record AS note, copy.record AS before
     FROM entries note
     CROSS JOIN entries next ON next.thread = note.thread AND next.position = note.position + 1
     CROSS JOIN entries copy ON copy.record = next.record AND copy.thread <> note.thread
     WHERE note.record IN (${THROUGH_HOOK})
       AND NOT EXISTS (SELECT 1 FROM entries WHERE record = note.record AND thread = copy.thread)
       AND (SELECT host FROM threads WHERE key = note.thread) = (SELECT host FROM threads WHERE key = copy.thread)
       AND NOT EXISTS (
         SELECT 1 FROM entries INDEXED BY state_entries CROSS JOIN records ON key = record
         WHERE thread = note.thread AND is_state AND position > note.position AND fields ->> 'kind' = 'merged'
       )
     LIMIT 1`,
  );
}

/** The keys of those that no hook has given yet. */
export function listUndelivered(store: Store): number[] {
  return store.column(`${THROUGH_HOOK} AND NOT EXISTS (SELECT 1 FROM entries WHERE record = key)`);
}
