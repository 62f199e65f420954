import type { MemoryRecord } from '../core/records.js';
import type { Stored } from '../store/records.js';
import { setSetting, setting } from '../store/settings.js';
import type { Store } from '../store/store.js';

/** Set by the migration that added checksums. */
export const LAST_UNCHECKED = 'last key before checksums';
/** A fork can give one id another text, but then it differs by at least a thread's id. */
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
 * Keeps restored records from before checksums open to that comparison. `keys` gives this store's key for each key of
 * the source, and `lastUnchecked` is the source's last such record.
 */
export function carryUnchecked(store: Store, keys: Map<number, number>, lastUnchecked: number): void {
  let last = Number(setting(store, LAST_UNCHECKED) ?? 0);
  for (const [source, key] of keys) if (source <= lastUnchecked) last = Math.max(last, key);
  if (last > 0) setSetting(store, LAST_UNCHECKED, String(last));
}
