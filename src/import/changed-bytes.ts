import type { MemoryRecord } from '../core/records.js';
import type { Stored } from '../store/records.js';
import { setSetting, setting } from '../store/settings.js';
import type { Store } from '../store/store.js';

/** Set by the migration that added checksums. */
export const LAST_UNCHECKED = 'last key before checksums';
/** A fork can reuse an id for another text, but that differs in more characters than this. */
const MAX_CHANGED_CHARACTERS = 8;

/**
 * Whether a message or summary was damaged before it got its checksum. Only its transcript can show that: it has a text
 * of the same length, which differs in a few characters.
 */
export function wasDamagedEarlier(store: Store, { key, record: stored }: Stored, read: MemoryRecord): boolean {
  if (stored.type === 'command' || read.type === 'command') return false;
  if (stored.text.length !== read.text.length || stored.text === read.text) return false;
  const changed = stored.text.split('').filter((character, index) => character !== read.text[index]).length;
  return changed <= MAX_CHANGED_CHARACTERS && key <= Number(setting(store, LAST_UNCHECKED) ?? 0);
}

/**
 * Marks restored records that predate checksums, so that `wasDamagedEarlier` checks them. `keys` maps the backup's keys
 * to this store's, and `lastUnchecked` is the backup's last such record.
 */
export function carryUnchecked(store: Store, keys: Map<number, number>, lastUnchecked: number): void {
  let last = Number(setting(store, LAST_UNCHECKED) ?? 0);
  for (const [source, key] of keys) if (source <= lastUnchecked) last = Math.max(last, key);
  if (last > 0) setSetting(store, LAST_UNCHECKED, String(last));
}
