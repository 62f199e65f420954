import { BLOCK_KEYS, HEADER_BYTES, sketchBlocks } from '../../store/sketches.js';
import { readVectors } from '../../store/vectors.js';
import { SCALE } from '../embedding/model.js';
import { LEVELS, type CandidateSet } from './candidate-set.js';

export interface MeaningMatch {
  /** The cosine between the query and the record's nearest chunk. */
  similarity: number;
  chunk: number;
}

interface Estimates {
  keys: Int32Array;
  levels: Uint16Array;
  count: number;
}

/** How many records, picked by their sketches (the sign bits of their vectors), get an exact cosine. */
const MAX_RESCORED = 250;
const FINE_BITS = 5;

/** Finds the records nearest to the query. It also gives the similarity of the records in `also`. */
export function matchByMeaning(
  candidates: CandidateSet,
  query: Int8Array,
  wanted: number,
  also: number[],
): Map<number, MeaningMatch> {
  const table = buildLookupTable(query);
  const estimates = { keys: new Int32Array(candidates.size), levels: new Uint16Array(candidates.size), count: 0 };
  for (const { block, data } of sketchBlocks(candidates.store, candidates.first, candidates.last))
    scoreSketchBlock(data, block * BLOCK_KEYS, table, candidates.mask, estimates);
  const { keys, levels, count } = estimates;
  const nearest = candidates.best(keys.subarray(0, count), levels, Math.max(MAX_RESCORED, wanted));
  return new Map(
    readVectors(candidates.store, [...nearest, ...also]).map(({ key, data }) => [key, findNearestChunk(query, data)]),
  );
}

/**
 * Builds a lookup table: for each byte of a sketch and each of its 256 values, the sum of the query's components whose
 * signs it matches. The entries for one sketch add up to less than `LEVELS << FINE_BITS`.
 */
function buildLookupTable(query: Int8Array): Int16Array {
  const unit = ((LEVELS - 1) << FINE_BITS) / (query.reduce((sum, value) => sum + Math.abs(value), 0) || 1);
  const table = new Int16Array(query.length * 32);
  for (let at = 0; at < query.length; at += 8) {
    const row = at * 32;
    const weights = Array.from(query.subarray(at, at + 8), (value) => Math.trunc(value * unit));
    table[row] = weights.reduce((sum, weight) => sum + Math.max(0, weight), 0);
    for (let byte = 1; byte < 256; byte++) {
      const bit = 31 - Math.clz32(byte);
      table[row + byte] = (table[row + byte - (1 << bit)] as number) - (weights[bit] as number);
    }
  }
  return table;
}

function scoreSketchBlock(data: Uint8Array, base: number, table: Int16Array, mask: Uint8Array, into: Estimates): void {
  const view = new DataView(data.buffer, data.byteOffset, data.length);
  const bytes = table.length >> 8;
  for (let at = 0; at + HEADER_BYTES < data.length;) {
    const key = base + (data[at] as number);
    const end = at + HEADER_BYTES + (data[at + 1] as number) + ((data[at + 2] as number) << 8);
    if (key < mask.length && mask[key] === 1) {
      let best = 0;
      for (at += HEADER_BYTES; at < end; at += bytes) best = Math.max(best, scoreSketch(view, at, bytes, table));
      into.keys[into.count] = key;
      into.levels[into.count++] = best >> FINE_BITS;
    }
    at = end;
  }
}

/** Scores one sketch. This is the innermost loop of a search, so it reads four bytes at a time. */
function scoreSketch(view: DataView, at: number, bytes: number, table: Int16Array): number {
  let sum = 0;
  for (let byte = 0; byte < bytes; byte += 4) {
    const four = view.getInt32(at + byte, true);
    const row = byte << 8;
    sum += (table[row | (four & 255)] as number) + (table[row | 256 | ((four >> 8) & 255)] as number);
    sum += (table[row | 512 | ((four >> 16) & 255)] as number) + (table[row | 768 | (four >>> 24)] as number);
    sum |= 0;
  }
  return sum;
}

function findNearestChunk(query: Int8Array, data: Buffer): MeaningMatch {
  const vectors = new Int8Array(data.buffer, data.byteOffset, data.length);
  const best = { similarity: 0, chunk: 0 };
  for (let chunk = 0; chunk * query.length < vectors.length; chunk++) {
    const similarity = dot(query, vectors, chunk * query.length) / SCALE ** 2;
    if (similarity > best.similarity) Object.assign(best, { similarity, chunk });
  }
  return best;
}

function dot(query: Int8Array, vectors: Int8Array, offset: number): number {
  let sum = 0;
  for (let at = 0; at < query.length; at++) sum += (query[at] as number) * (vectors[offset + at] as number);
  return sum;
}
