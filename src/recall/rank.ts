import { neighboursOf } from '../store/search.js';
import type { Store } from '../store/store.js';
import { matchByMeaning, type MeaningMatch } from './by-meaning.js';
import { matchByWords, type WeightedTerm, type WordMatch } from './by-words.js';
import type { Field } from './field.js';

export interface Ranked {
  key: number;
  score: number;
  /** The chunk nearest in meaning, if the record has vectors. */
  chunk?: number;
  words?: WordMatch;
  /** It keeps its place in the ranking, ahead of all that go by their scores. */
  pinned?: boolean;
}

/** Cosines: what any two texts reach, what the nearest must reach to mean anything, and a close match. */
const [NOISE, RELATED, CLOSE] = [0.1, 0.2, 0.5];
/** A word match counts half when it holds this share of the query. */
const HALF_COVERAGE = 0.2;
/** A result this far below the best is left out. */
const LEAST_SHARE = 0.1;
/** An answer often stands next to the message that has the question's words. By offset, from -2 to 2. */
const NEIGHBOUR_SHARES = [0.1, 0.15, 0, 0.3, 0.15];
const NEIGHBOURED = 60;

/** Fuses the matches by words and by meaning, each counting by how sure it is. Best first. */
export function rank(field: Field, terms: WeightedTerm[], vector: Int8Array | null, wanted: number): Ranked[] {
  const words = matchByWords(field, terms, wanted);
  const meanings = vector ? matchByMeaning(field, vector, wanted, [...words.keys()]) : new Map<number, MeaningMatch>();
  const scores = new Map<number, number>();
  for (const [key, match] of words) scores.set(key, wordScore(match, meanings.get(key)));
  const nearest = [...meanings.values()].reduce((best, each) => Math.max(best, each.similarity), 0);
  for (const [key, { similarity }] of meanings) {
    const counts = similarity > NOISE && (scores.has(key) || (nearest >= RELATED && similarity >= nearest / 2));
    if (counts) scores.set(key, (scores.get(key) ?? 0) + similarity - NOISE);
  }
  liftNeighbours(field.store, scores);
  const ranking = sorted(scores);
  const least = (ranking[0]?.[1] ?? 0) * LEAST_SHARE;
  return ranking
    .filter(([, score]) => score >= least)
    .map(([key, score]) => ({ key, score, chunk: meanings.get(key)?.chunk, words: words.get(key) }));
}

/** A few shared words are chance unless the meaning agrees. An exact identifier wins regardless. */
function wordScore({ strength, coverage, exactness }: WordMatch, meaning: MeaningMatch | undefined): number {
  const agreement = meaning ? Math.min(1, Math.max(coverage, meaning.similarity / CLOSE)) ** 2 : 1;
  return (strength * agreement * coverage ** 2) / (coverage ** 2 + HALF_COVERAGE ** 2) + exactness;
}

function liftNeighbours(store: Store, scores: Map<number, number>): void {
  const best = new Map(sorted(scores).slice(0, NEIGHBOURED));
  const neighbours = neighboursOf(store, [...best.keys()], 2);
  const lifts = new Map<number, number>();
  for (const { key, neighbour, offset } of neighbours) {
    const lift = (best.get(key) ?? 0) * (NEIGHBOUR_SHARES[offset + 2] ?? 0);
    lifts.set(neighbour, Math.max(lifts.get(neighbour) ?? 0, lift));
  }
  // Neighbours only reorder: a record that matches in no way is not a result.
  for (const [key, lift] of lifts) if (scores.has(key)) scores.set(key, (scores.get(key) ?? 0) + lift);
}

function sorted(scores: Map<number, number>): [number, number][] {
  return [...scores].sort(([keyA, a], [keyB, b]) => b - a || keyB - keyA);
}
