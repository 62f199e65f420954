import { inScope, type Scope } from './search.js';
import { setting, setSetting } from './settings.js';
import type { Store } from './store.js';

export interface Pending {
  urgency: number;
  record: number;
}

/** Most urgent first, and among those the newest. */
export function nextUnembedded(store: Store, limit: number): Pending[] {
  return store.all('SELECT urgency, record FROM unembedded ORDER BY urgency DESC, record DESC LIMIT ?', limit);
}

export function countUnembedded(store: Store): number {
  return store.get<{ pending: number }>('SELECT count(*) AS pending FROM unembedded')?.pending ?? 0;
}

/** Stores a record's vectors, one per chunk, end to end. False if another process has done so in the meantime. */
export function saveVectors(store: Store, { urgency, record }: Pending, data: Int8Array): boolean {
  if (store.run('DELETE FROM unembedded WHERE urgency = ? AND record = ?', urgency, record).changes === 0) return false;
  store.run(
    'INSERT OR REPLACE INTO vectors VALUES (?, ?)',
    record,
    Buffer.from(data.buffer, data.byteOffset, data.length),
  );
  return true;
}

export function vectorsIn(store: Store, scope: Scope): IterableIterator<{ key: number; data: Buffer }> {
  const { condition, parameters } = inScope('vectors.record', scope);
  return store.each(`SELECT record AS key, data FROM vectors WHERE ${condition}`, parameters);
}

/** Vectors of different models or chunkers cannot be compared. When `tag` changes, all are made again. */
export function adoptVectorTag(store: Store, tag: string): void {
  if (setting(store, 'vectors') === tag) return;
  store.write(() => {
    if (setting(store, 'vectors') === tag) return;
    store.run('INSERT OR IGNORE INTO unembedded SELECT 0, record FROM vectors');
    store.run('DELETE FROM vectors');
    setSetting(store, 'vectors', tag);
  });
}
