import type { Store } from './store.js';

/** The setting that names the model and the chunker of the stored vectors. */
export const VECTOR_TAG = 'vectors';

export function setting(store: Store, name: string): string | undefined {
  return store.get<{ value: string }>('SELECT value FROM settings WHERE name = ?', name)?.value;
}

/** Sets a value, or removes it when `value` is undefined. */
export function setSetting(store: Store, name: string, value: string | undefined): void {
  if (value === undefined) store.run('DELETE FROM settings WHERE name = ?', name);
  else store.run('INSERT OR REPLACE INTO settings VALUES (?, ?)', name, value);
}
