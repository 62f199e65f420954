/** Finds the records that refer to or quote another. Each function reads a whole table, so none is for routine use. */
import type { Store } from './store.js';

/** The states and notes that were made from any of these records, such as merges. */
export function findDerivedRecords(store: Store, ids: Set<string>): number[] {
  const keys: number[] = [];
  const sql = "SELECT key, fields FROM records WHERE tag IN ('state', 'answer', 'injected')";
  for (const { key, fields } of store.each<{ key: number; fields: string }>(sql))
    if (fields.match(/\b[0-9a-f]{32}\b/g)?.some((id) => ids.has(id))) keys.push(key);
  return keys;
}

export function findRecordsQuoting(store: Store, text: string): number[] {
  const sql = 'SELECT key FROM records WHERE instr(text, ?) OR instr(fields, ?)';
  return store.column(sql, text, JSON.stringify(text).slice(1, -1));
}

/** The merges with a part that came in a bundle, such as the state of a bundle's clone. */
export function receivedMerges(store: Store): { key: number; text: string }[] {
  return store.all(`SELECT key, text FROM records WHERE tag = 'state' AND fields ->> '$.merge.parts' LIKE '%"from":%'`);
}

export function listRecordsWithBlob(store: Store, blob: number): number[] {
  return store.column('SELECT key FROM records WHERE blob = ?', blob);
}

export function idOfRecord(store: Store, key: number): string {
  return store.get<{ id: string }>('SELECT lower(hex(id)) AS id FROM records WHERE key = ?', key)?.id ?? '';
}
