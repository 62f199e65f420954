import { dropBlobIfUnused, putBlob, type PackedBlob } from './blobs.js';
import { compactDerived, index, unindex } from './derived.js';
import { listEntries, listPlaces, replaceEntries } from './entries.js';
import { markRemoval } from './forgotten.js';
import type { Derived, Stored } from './records.js';
import { setSetting, setting } from './settings.js';
import type { Store } from './store.js';
import { summariseThread } from './threads.js';

/** Set when data is removed, and cleared once its bytes are gone from the file. */
const UNWIPED = 'unwiped';
/** Writers are blocked while the WAL is truncated, so this is well under their own timeout. */
const READER_TIMEOUT_MS = 5000;

/** Call inside a transaction. Removes records from every thread, and the threads that this leaves empty. */
export function removeRecords(store: Store, keys: Set<number>): void {
  const threads = new Set([...keys].flatMap((key) => listPlaces(store, key).map((place) => place.thread)));
  for (const thread of threads) {
    const before = listEntries(store, thread);
    const after = before.filter((entry) => !keys.has(entry.record));
    replaceEntries(store, thread, before, after);
    if (after.length === 0) removeThread(store, thread);
    else summariseThread(store, thread);
  }
  for (const key of keys) {
    unindex(store, key);
    store.run('DELETE FROM ledger WHERE record = ?', key);
    const { blob } = store.get<{ blob: number | null }>('DELETE FROM records WHERE key = ? RETURNING blob', key) ?? {};
    if (typeof blob === 'number') dropBlobIfUnused(store, blob);
  }
  markRemoval(store);
  markUnwiped(store);
}

/** Call inside a transaction. Removes a thread but not its records. */
export function removeThread(store: Store, thread: number): void {
  store.run('DELETE FROM entries WHERE thread = ?', thread);
  store.run('DELETE FROM workspaces WHERE thread = ?', thread);
  store.run('DELETE FROM threads WHERE key = ?', thread);
}

export function removeTitle(store: Store, thread: number): void {
  store.run('UPDATE threads SET title = NULL WHERE key = ?', thread);
}

/**
 * The records that an interrupted import stored but never added to a thread. States and most notes are left out, since
 * some, such as merges, belong to no thread.
 */
export function listOrphanRecords(store: Store): number[] {
  const sql = `SELECT key FROM records WHERE tag IN ('user', 'assistant', 'command', 'edit', 'tool')
    AND NOT EXISTS (SELECT 1 FROM entries WHERE record = key) AND key NOT IN (SELECT record FROM ledger)`;
  return store.column(sql);
}

/** The records from before `time` that still have an original. An opaque state's original is the state itself. */
export function listExpirable(store: Store, time: number): { key: number; bytes: number }[] {
  return store.all(
    `SELECT records.key, bytes FROM records JOIN blobs ON blobs.key = blob
     WHERE at < ? AND tag <> 'state' AND fields ->> 'expiredAt' IS NULL`,
    time,
  );
}

/** Call inside a transaction. Puts `notice` in the place of a record's original. */
export function expireOriginal(store: Store, stored: Stored, at: number, notice: PackedBlob, derived: Derived): void {
  const { key, blob } = stored;
  const sql = "UPDATE records SET blob = ?, fields = json_set(fields, '$.expiredAt', CAST(? AS INTEGER)) WHERE key = ?";
  store.run(sql, putBlob(store, notice), at, key);
  store.run("UPDATE ledger SET details = json_set(details, '$.failures', json('[]')) WHERE record = ?", key);
  if (blob !== null) dropBlobIfUnused(store, blob);
  unindex(store, key);
  index(store, key, derived);
  markUnwiped(store);
}

/** Notes that removed bytes remain in the file until `wipe` runs. Also clears the overviews, which quote records. */
export function markUnwiped(store: Store): void {
  store.run('DELETE FROM overviews');
  setSetting(store, UNWIPED, 'yes');
}

export function isUnwiped(store: Store): boolean {
  return setting(store, UNWIPED) !== undefined;
}

/**
 * Vacuums the file and truncates the WAL, so that no removed bytes remain. `secure_delete` is not enough: old copies of
 * a row remain in pages that were freed earlier. False if a reader still needs the old pages.
 */
export function wipe(store: Store): boolean {
  store.write(() => {
    store.run('DELETE FROM blobs WHERE NOT EXISTS (SELECT 1 FROM records WHERE blob = blobs.key)');
    compactDerived(store);
    if (isUnwiped(store)) setSetting(store, UNWIPED, String(process.pid));
  });
  store.db.exec('VACUUM');
  if (!truncateWal(store)) return false;
  // A removal that another process has made since is still to be wiped.
  store.run('DELETE FROM settings WHERE name = ? AND value = ?', UNWIPED, String(process.pid));
  return true;
}

function truncateWal({ db }: Store): boolean {
  const busyTimeout = db.pragma('busy_timeout', { simple: true }) as number;
  db.pragma(`busy_timeout = ${READER_TIMEOUT_MS}`);
  try {
    return db.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) === 0;
  } finally {
    db.pragma(`busy_timeout = ${busyTimeout}`);
  }
}
