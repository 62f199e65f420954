import type { Store } from './store.js';

/** The folders whose threads are not imported. */
export function excludedFolders(store: Store): string[] {
  return store.column<string>('SELECT folder FROM excluded ORDER BY folder');
}

export function addExcluded(store: Store, folder: string): void {
  store.run('INSERT OR IGNORE INTO excluded VALUES (?)', folder);
}

/** False if the folder was not excluded. */
export function removeExcluded(store: Store, folder: string): boolean {
  return store.run('DELETE FROM excluded WHERE folder = ?', folder).changes > 0;
}
