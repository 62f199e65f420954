import type { RecordRow, Stored } from './records.js';
import { setting, setSetting, VECTOR_TAG } from './settings.js';
import { withSketch } from './sketches.js';
import type { Store } from './store.js';

/** A shard of the records: those for which `key % of === part`. */
export interface Shard {
  part: number;
  of: number;
}

/** Most urgent first, and among those the newest. */
export function nextUnembedded(store: Store, limit: number, { part, of }: Shard): RecordRow[] {
  const sql = `SELECT records.* FROM unembedded CROSS JOIN records ON key = record WHERE record % ? = ?
    ORDER BY urgency DESC, record DESC LIMIT ?`;
  return store.all(sql, of, part, limit);
}

export function countUnembedded(store: Store): number {
  return store.get<{ pending: number }>('SELECT count(*) AS pending FROM unembedded')?.pending ?? 0;
}

/** Stores a record's vectors, one per chunk, end to end, and takes it off the queue. Call inside a transaction. */
export function putVectors(store: Store, key: number, data: Buffer): void {
  store.run('DELETE FROM unembedded WHERE urgency IN (0, 1, 2, 3) AND record = ?', key);
  store.run('DELETE FROM vectors WHERE record = ?', key);
  withSketch(store, key, data, () => store.run('INSERT INTO vectors VALUES (?, ?)', key, data));
}

/** False once another process has embedded, completed or removed the record. Its key may have been reused. */
export function isAwaitingVectors(store: Store, { key, record, blob }: Stored): boolean {
  const sql = `SELECT 1 FROM unembedded JOIN records ON key = record
    WHERE urgency IN (0, 1, 2, 3) AND record = ? AND id = unhex(?) AND blob IS ?`;
  return store.get(sql, key, record.id, blob) !== undefined;
}

export function readVectors(store: Store, keys: number[]): { key: number; data: Buffer }[] {
  const sql = 'SELECT record AS key, data FROM vectors WHERE record IN (SELECT value FROM json_each(?))';
  return store.all(sql, JSON.stringify(keys));
}

/** Whether the stored vectors can be compared with those that this model gives. */
export function hasVectorsFromModel(store: Store, model: string): boolean {
  return parseTagModel(setting(store, VECTOR_TAG) ?? '') === model;
}

/**
 * Queues all records for embedding if the model or the chunker has changed. Vectors of another model are deleted at
 * once; those of another chunker are used until they are replaced.
 */
export function adoptVectorTag(store: Store, tag: string): void {
  if (setting(store, VECTOR_TAG) === tag) return;
  store.write(() => {
    if (setting(store, VECTOR_TAG) === tag) return;
    const urgency =
      "CASE WHEN tag = 'state' OR verdict = 'failed' THEN 3 WHEN tag = 'user' THEN 2 ELSE tag = 'assistant' END";
    store.run(`INSERT OR IGNORE INTO unembedded SELECT ${urgency}, key FROM vectors JOIN records ON key = record`);
    if (!hasVectorsFromModel(store, parseTagModel(tag))) store.run('DELETE FROM vectors');
    setSetting(store, VECTOR_TAG, tag);
  });
}

export function vectorTag(model: string, chunker: number): string {
  return `${model} chunker ${chunker}`;
}

/** The model that a `vectorTag` names. */
export function parseTagModel(tag: string): string {
  return tag.replace(/ chunker \d+$/, '');
}
