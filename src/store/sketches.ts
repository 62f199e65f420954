/**
 * A sketch is a record's vectors reduced to the sign of each component. Sketches are packed in blocks, so that a search
 * reads a few hundred rows and an eighth of the bytes. Blocks are a cache: a missing one is built from the vectors. In
 * a block, each record has the low byte of its key, its sketch's length in two bytes, and the sketch.
 */
import type { Store } from './store.js';

export const BLOCK_KEYS = 256;
export const HEADER_BYTES = 3;

export interface SketchBlock {
  block: number;
  data: Buffer;
}

/** The blocks that cover these keys. */
export function sketchBlocks(store: Store, first: number, last: number): SketchBlock[] {
  const blocks = store.remember('sketches', () => new Map<number, Buffer>());
  const wanted = Array.from({ length: blockNumber(last) - blockNumber(first) + 1 }, (_, at) => blockNumber(first) + at);
  const unread = wanted.filter((block) => !blocks.has(block));
  if (unread.length > 0) {
    const sql = 'SELECT block, data FROM sketches WHERE block BETWEEN ? AND ?';
    for (const { block, data } of store.all<SketchBlock>(sql, unread[0], unread.at(-1))) blocks.set(block, data);
  }
  for (const block of unread) if (!blocks.has(block)) blocks.set(block, buildBlock(store, block));
  return wanted.map((block) => ({ block, data: blocks.get(block) as Buffer }));
}

/** Runs `insert`, which stores the first vectors of `key`, and keeps the record's block up to date. */
export function withSketch(store: Store, key: number, vectors: Uint8Array, insert: () => void): void {
  const block = blockNumber(key);
  const before = store.get<SketchBlock>('SELECT data FROM sketches WHERE block = ?', block)?.data;
  insert();
  saveBlock(store, block, before ? Buffer.concat([before, buildSketch(key, vectors)]) : buildBlock(store, block));
}

/** Makes the blocks that a removal or a migration left missing. Call inside a transaction. */
export function rebuildMissingSketches(store: Store): void {
  for (const block of missingBlocks(store)) saveBlock(store, block, buildBlock(store, block));
}

export function missingBlocks(store: Store): number[] {
  // If there are as many blocks as the highest key needs, none is missing.
  const gapless = `SELECT 1 WHERE (SELECT count(*) FROM sketches) > (SELECT max(record) FROM vectors) / ${BLOCK_KEYS}`;
  if (store.get(gapless)) return [];
  const sql = `WITH RECURSIVE blocks (block) AS (
      SELECT 0 UNION ALL SELECT block + 1 FROM blocks WHERE block < (SELECT max(record) FROM vectors) / ${BLOCK_KEYS})
    SELECT block FROM blocks WHERE block NOT IN (SELECT block FROM sketches) AND EXISTS (
      SELECT 1 FROM vectors WHERE record >= block * ${BLOCK_KEYS} AND record < (block + 1) * ${BLOCK_KEYS})`;
  return store.column(sql);
}

function saveBlock(store: Store, block: number, data: Buffer): void {
  store.run('INSERT OR REPLACE INTO sketches VALUES (?, ?)', block, data);
}

function buildBlock(store: Store, block: number): Buffer {
  const sql = 'SELECT record, data FROM vectors WHERE record >= ? AND record < ?';
  const rows = store.all<{ record: number; data: Buffer }>(sql, block * BLOCK_KEYS, (block + 1) * BLOCK_KEYS);
  return Buffer.concat(rows.map(({ record, data }) => buildSketch(record, data)));
}

/** Each byte covers eight components. Bit N is set if the Nth of them is negative. */
function buildSketch(key: number, vectors: Uint8Array): Buffer {
  const sketch = Buffer.alloc(HEADER_BYTES + vectors.length / 8);
  sketch[0] = key % BLOCK_KEYS;
  sketch.writeUInt16LE(vectors.length / 8, 1);
  for (let at = 0; at < vectors.length; at += 8) {
    let signs = 0;
    for (let bit = 0; bit < 8; bit++) signs |= ((vectors[at + bit] as number) >> 7) << bit;
    sketch[HEADER_BYTES + at / 8] = signs;
  }
  return sketch;
}

function blockNumber(key: number): number {
  return Math.floor(key / BLOCK_KEYS);
}
