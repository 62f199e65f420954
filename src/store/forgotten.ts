/** Tombstones: the ids of what `forget` removed, kept so that no import brings it back. */
import { randomUUID } from 'node:crypto';
import { recordId } from '../core/ids.js';
import type { ThreadKey } from '../core/records.js';
import { keyOfRecord } from './records.js';
import { setSetting, setting } from './settings.js';
import type { Store } from './store.js';

export interface Tombstone {
  id: string;
  /** The id of the record that came before it. */
  after: string | null;
  /** The argument of `forget`: a ref with all its digits, or `host:id`. */
  cause: string;
}

export const SELECT_TOMBSTONES =
  "SELECT lower(hex(id)) AS id, nullif(lower(hex(after)), '') AS after, cause FROM forgotten";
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
  return store.all(SELECT_TOMBSTONES);
}

export function hasTombstones(store: Store): boolean {
  return store.get('SELECT 1 FROM forgotten LIMIT 1') !== undefined;
}

export function isForgotten(store: Store, id: string): boolean {
  return findTombstone(store, id) !== undefined;
}

export function findTombstone(store: Store, id: string): Tombstone | undefined {
  const sql = "SELECT @id AS id, nullif(lower(hex(after)), '') AS after, cause FROM forgotten WHERE id = unhex(@id)";
  return store.get(sql, { id });
}

/** The key of the nearest record before a forgotten one; null if none is left, undefined if `id` is not forgotten. */
export function keyBeforeForgotten(store: Store, id: string): number | null | undefined {
  const seen = new Set<string>();
  let tombstone = findTombstone(store, id);
  while (tombstone && !seen.has(tombstone.id)) {
    seen.add(tombstone.id);
    if (tombstone.after === null) break;
    const key = keyOfRecord(store, tombstone.after);
    if (key !== undefined) return key;
    tombstone = findTombstone(store, tombstone.after);
  }
  return seen.size > 0 ? null : undefined;
}

/** Every ref and thread that was given to `forget`. */
export function forgottenCauses(store: Store): string[] {
  return store.column<string>('SELECT DISTINCT cause FROM forgotten ORDER BY cause');
}

export function removeTombstones(store: Store, cause: string): void {
  store.run('DELETE FROM forgotten WHERE cause = ?', cause);
}

/** False if the record was not forgotten. */
export function removeTombstone(store: Store, id: string): boolean {
  return store.run('DELETE FROM forgotten WHERE id = unhex(?)', id).changes > 0;
}

/** Changes whenever records are removed. Their keys may then be reused, so keys that were read earlier are invalid. */
export function readRemovalVersion(store: Store): string | undefined {
  return setting(store, REMOVALS);
}

export function markRemoval(store: Store): void {
  setSetting(store, REMOVALS, randomUUID());
}
