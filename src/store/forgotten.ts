/** What `forget` removed is remembered by id alone, so that no import brings it back. */
import { randomUUID } from 'node:crypto';
import { recordId } from '../core/ids.js';
import type { ThreadKey } from '../core/records.js';
import { keyOfRecord } from './records.js';
import { setSetting, setting } from './settings.js';
import type { Store } from './store.js';

export interface Tombstone {
  id: string;
  /** The record that it followed, which now marks its place. */
  after: string | null;
  /** What was named to `forget`: a ref with all its digits, or `host:id`. */
  cause: string;
}

const REMOVALS = 'removals';

export function threadTombstoneId({ host, id }: ThreadKey): string {
  return recordId('forgotten thread', host, id);
}

export function titleTombstoneId(title: string): string {
  return recordId('forgotten title', title);
}

export function addTombstone(store: Store, { id, after, cause }: Tombstone): void {
  store.run('INSERT OR IGNORE INTO forgotten VALUES (unhex(?), unhex(?), ?)', id, after, cause);
}

export function allTombstones(store: Store): Tombstone[] {
  return store.all("SELECT lower(hex(id)) AS id, nullif(lower(hex(after)), '') AS after, cause FROM forgotten");
}

export function hasTombstones(store: Store): boolean {
  return store.get('SELECT 1 FROM forgotten LIMIT 1') !== undefined;
}

export function isForgotten(store: Store, id: string): boolean {
  return tombstoneOf(store, id) !== undefined;
}

export function tombstoneOf(store: Store, id: string): Tombstone | undefined {
  const sql = "SELECT @id AS id, nullif(lower(hex(after)), '') AS after, cause FROM forgotten WHERE id = unhex(@id)";
  return store.get(sql, { id });
}

/** The key of the nearest record before a forgotten one; null if none is left, undefined if `id` is not forgotten. */
export function keyBeforeForgotten(store: Store, id: string): number | null | undefined {
  const seen = new Set<string>();
  for (let stone = tombstoneOf(store, id); stone && !seen.has(stone.id); stone = tombstoneOf(store, stone.after)) {
    seen.add(stone.id);
    if (stone.after === null) break;
    const key = keyOfRecord(store, stone.after);
    if (key !== undefined) return key;
  }
  return seen.size > 0 ? null : undefined;
}

/** All that was ever named to `forget`. */
export function forgottenCauses(store: Store): string[] {
  return store.all<{ cause: string }>('SELECT DISTINCT cause FROM forgotten ORDER BY cause').map((row) => row.cause);
}

export function liftTombstones(store: Store, cause: string): void {
  store.run('DELETE FROM forgotten WHERE cause = ?', cause);
}

/** False if the record was not forgotten. */
export function liftTombstone(store: Store, id: string): boolean {
  return store.run('DELETE FROM forgotten WHERE id = unhex(?)', id).changes > 0;
}

/** Changes whenever records are removed. Their keys can then be used again, so a key read before is void. */
export function removalMark(store: Store): string | undefined {
  return setting(store, REMOVALS);
}

export function markRemoval(store: Store): void {
  setSetting(store, REMOVALS, randomUUID());
}
