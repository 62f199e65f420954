import type { Scope } from '../store/search.js';
import type { Store } from '../store/store.js';
import { vectorsIn } from '../store/vectors.js';
import { DIMENSIONS, SCALE } from './model.js';

export interface MeaningMatch {
  /** The cosine between the query and the record's nearest chunk. */
  similarity: number;
  chunk: number;
}

/** How near each embedded record in scope is to the query. */
export function matchByMeaning(store: Store, query: Int8Array, scope: Scope): Map<number, MeaningMatch> {
  const matches = new Map<number, MeaningMatch>();
  for (const { key, data } of vectorsIn(store, scope)) {
    const vectors = new Int8Array(data.buffer, data.byteOffset, data.length);
    const best = { similarity: 0, chunk: 0 };
    for (let chunk = 0; chunk * DIMENSIONS < vectors.length; chunk++) {
      const similarity = dot(query, vectors, chunk * DIMENSIONS) / SCALE ** 2;
      if (similarity > best.similarity) Object.assign(best, { similarity, chunk });
    }
    matches.set(key, best);
  }
  return matches;
}

function dot(query: Int8Array, vectors: Int8Array, offset: number): number {
  let sum = 0;
  for (let index = 0; index < DIMENSIONS; index++)
    sum += (query[index] as number) * (vectors[offset + index] as number);
  return sum;
}
