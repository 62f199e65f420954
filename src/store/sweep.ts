/** Removes forgotten secrets from the data that is already stored. Each function reads a whole table. */
import type { Wiper } from '../core/wiper.js';
import { isUnreadable, putBlob, readBlob } from './blobs.js';
import { markRemoval } from './forgotten.js';
import { findDecision, saveDecision } from './ledger.js';
import { markDamaged, recordByKey, replaceRecord, scanRecords } from './records.js';
import { markUnwiped } from './remove.js';
import { quotePhrase } from './search.js';
import type { Store } from './store.js';
import { queueWiped } from './unindexed.js';
import { hasReadableOriginal, holdsSecret, packWiped, wipeRecord } from './wiping.js';

/** The keys of the records that hold one of the secrets, in their text, their fields or their original. */
export function findRecordsWithSecrets(store: Store, wiper: Wiper): number[] {
  const keys: number[] = [];
  for (const { key, record, blob } of scanRecords(store)) {
    if (wiper.wipe(record) !== record || (hasReadableOriginal(record) && blobHasSecret(store, wiper, blob)))
      keys.push(key);
  }
  return keys;
}

/**
 * Wipes these records and queues them for indexing, then wipes the ledger, titles and cursors. Call inside a
 * transaction, after storing the secrets' marks.
 */
export function sweep(store: Store, wiper: Wiper, keys: number[]): void {
  for (const key of keys) {
    const stored = recordByKey(store, key);
    const { record, blob, failed, passed } = stored;
    const isInBlob = blob !== null && hasReadableOriginal(record) && blobHasSecret(store, wiper, blob);
    const wipedBlob = isInBlob ? putBlob(store, packWiped(wiper, readableParts(store, blob))) : blob;
    const verdict = record.type === 'command' ? (failed ? 'failed' : passed ? 'passed' : 'unknown') : null;
    replaceRecord(store, stored, wipeRecord(wiper, record), wipedBlob, { verdict, words: null, urgency: null });
    if (stored.damaged) markDamaged(store, key);
    queueWiped(store, key);
    const decision = findDecision(store, key);
    if (decision) saveDecision(store, key, decision);
  }
  for (const row of store.all<object>('SELECT key, title, branch FROM threads')) {
    const wiped = wiper.wipe(row);
    if (wiped !== row) store.run('UPDATE threads SET title = @title, branch = @branch WHERE key = @key', wiped);
  }
  const cursors = store.all<{ rowid: number; cursor: string }>('SELECT rowid, cursor FROM transcripts');
  for (const { rowid, cursor } of cursors) {
    if (wiper.wipe(cursor) !== cursor) store.run('UPDATE transcripts SET cursor = NULL WHERE rowid = ?', rowid);
  }
  markRemoval(store);
  markUnwiped(store);
}

/** Counts the records that have this word in the index, up to `limit`. Masked secrets are never indexed. */
export function countIndexed(store: Store, word: string, limit: number): number {
  return store.all('SELECT 1 FROM words WHERE words MATCH ? LIMIT ?', quotePhrase(word), limit).length;
}

function blobHasSecret(store: Store, wiper: Wiper, blob: number | null): boolean {
  return blob !== null && holdsSecret(wiper, readableParts(store, blob));
}

/** The readable parts of an original. Damage is ignored, so that it does not stop the others from being wiped. */
export function* readableParts(store: Store, blob: number): Generator<Buffer, void> {
  try {
    yield* readBlob(store, blob);
  } catch (error) {
    if (!isUnreadable(error)) throw error;
  }
}
