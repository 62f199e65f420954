/** The checks that `doctor` makes of the word index and the vectors. */
import { BLOCK_KEYS, HEADER_BYTES } from './sketches.js';
import type { Store } from './store.js';

/** The records that have no words in the index, or that neither have vectors nor wait for them. Some need neither. */
export function listPartlyIndexed(store: Store): { key: number; hasWords: number; hasVectors: number }[] {
  return store.all(
    `SELECT key, key IN (SELECT rowid FROM words) AS hasWords,
       key IN (SELECT record FROM vectors UNION SELECT record FROM unembedded) AS hasVectors
     FROM records WHERE NOT (hasWords AND hasVectors)`,
  );
}

/** Counts the index rows that belong to no record, or have an impossible length. */
export function countStrayDerived(store: Store, vectorBytes: number): number {
  const sketches = `(SELECT count(*) FROM sketches WHERE length(data) <> (
    SELECT total(${HEADER_BYTES} + length(vectors.data) / 8)
    FROM vectors WHERE record >= block * ${BLOCK_KEYS} AND record < (block + 1) * ${BLOCK_KEYS}))`;
  const sql = `SELECT
    (SELECT count(*) FROM words WHERE rowid NOT IN (SELECT key FROM records)) +
    (SELECT count(*) FROM unembedded WHERE record NOT IN (SELECT key FROM records)) +
    ${sketches} +
    (SELECT count(*) FROM vectors WHERE length(data) % ? OR record NOT IN (SELECT key FROM records)) AS strays`;
  return store.get<{ strays: number }>(sql, vectorBytes)?.strays ?? 0;
}

/** Whether one of SQLite's findings is about derived data only. */
export function concernsDerived(finding: string): boolean {
  return /fts5|\b(?:words|vectors|sketches|unembedded)\b/i.test(finding);
}
