import { keysInScope, neighboursOf, type Scope } from '../store/search.js';
import type { Store } from '../store/store.js';
import { matchByMeaning } from './by-meaning.js';
import { matchByWords, type WeightedTerm } from './by-words.js';

export interface Ranked {
  key: number;
  score: number;
  /** The chunk nearest in meaning, if the record has vectors. */
  chunk?: number;
}

const E = (n: string, d: number): number => Number(process.env[n] ?? d);
/** Unrelated texts reach about this cosine. A record that matches no word must be nearer. */
const NOISE = E('NOISE', 0.2);
const MEANING_WEIGHT = E('MW', 1.5);
const EXACT_WEIGHT = 1;
/** An answer often stands next to the message that has the question's words. By offset, from -2 to 2. */
const NEIGHBOUR_SHARES = [E('N0', 0.15), E('N1', 0.2), 0, E('N3', 0.4), E('N4', 0.2)];
const NEIGHBOURED = 60;

/** Fuses the matches by words and by meaning, each counting by how sure it is. Best first. */
export function rank(
  store: Store,
  terms: WeightedTerm[],
  vector: Int8Array | null,
  scope: Scope,
  wanted: number,
): Ranked[] {
  const words = matchByWords(store, terms, scope, wanted);
  const meanings = vector ? matchByMeaning(store, vector, scope) : undefined;
  const scores = new Map<number, number>();
  for (const [key, { strength, coverage, exactness }] of words) {
    scores.set(key, strength * (E('C0', 0.1) + coverage ** E('CP', 1)) + EXACT_WEIGHT * exactness);
  }
  for (const [key, { similarity }] of meanings ?? []) {
    if (similarity > NOISE) scores.set(key, (scores.get(key) ?? 0) + MEANING_WEIGHT * (similarity - NOISE));
  }
  const own = sorted(scores).slice(0, NEIGHBOURED);
  const neighbours = neighboursOf(
    store,
    own.map(([key]) => key),
    2,
  );
  const allowed = keysInScope(
    store,
    neighbours.map((each) => each.neighbour),
    scope,
  );
  const ownScores = new Map(own);
  const lifts = new Map<number, number>();
  for (const { key, neighbour, offset } of neighbours.filter((each) => allowed.has(each.neighbour))) {
    const lift = (ownScores.get(key) ?? 0) * (NEIGHBOUR_SHARES[offset + 2] ?? 0);
    lifts.set(neighbour, Math.max(lifts.get(neighbour) ?? 0, lift));
  }
  // Neighbours only reorder: a record that matches in no way is not a result.
  for (const [key, lift] of lifts) if (scores.has(key)) scores.set(key, (scores.get(key) ?? 0) + lift);
  return sorted(scores).map(([key, score]) => ({ key, score, chunk: meanings?.get(key)?.chunk }));
}

function sorted(scores: Map<number, number>): [number, number][] {
  return [...scores].sort(([keyA, a], [keyB, b]) => b - a || keyB - keyA);
}
