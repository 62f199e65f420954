import { countMatches, holdersOf, matchWords, recordCount, type Scope } from '../store/search.js';
import type { Store } from '../store/store.js';
import type { Term } from './terms.js';

export interface WeightedTerm extends Term {
  /** Inverse document frequency. */
  weight: number;
  /** How many records hold it. */
  hits: number;
}

export interface WordMatch {
  /** BM25, as a share of the best match's. */
  strength: number;
  /** The share of the query's weight that the record holds. */
  coverage: number;
  /** The share of the query's identifiers that it holds. */
  exactness: number;
}

const CANDIDATES = 200;
/** Scoring every record that holds a word this common takes long and changes little. */
const COMMON_HITS = 10_000;

export function weighTerms(store: Store, terms: Term[]): WeightedTerm[] {
  const total = recordCount(store);
  return terms.map((term) => {
    const hits = countMatches(store, term.phrase);
    return { ...term, hits, weight: Math.log(1 + (total - hits + 0.5) / (hits + 0.5)) };
  });
}

export function matchByWords(
  store: Store,
  terms: WeightedTerm[],
  scope: Scope,
  wanted: number,
): Map<number, WordMatch> {
  const present = terms.filter((term) => term.hits > 0);
  const rare = present.filter((term) => term.hits < COMMON_HITS);
  const search = (some: WeightedTerm[]): { key: number; score: number }[] =>
    some.length > 0
      ? matchWords(
          store,
          some.map((term) => term.phrase),
          scope,
          Math.max(CANDIDATES, wanted),
        )
      : [];
  let found = search(rare);
  if (found.length < wanted && rare.length < present.length) found = search(present);

  const keys = found.map((each) => each.key);
  const holders = new Map(present.map((term) => [term, holdersOf(store, term.phrase, keys)]));
  const share = (key: number, some: WeightedTerm[]): number =>
    weightOf(some.filter((term) => holders.get(term)?.has(key))) / (weightOf(some) || 1);
  const identifiers = present.filter((term) => term.identifier);
  const best = found[0]?.score || 1;
  return new Map(
    found.map(({ key, score }) => [
      key,
      { strength: score / best, coverage: share(key, terms), exactness: share(key, identifiers) },
    ]),
  );
}

function weightOf(terms: WeightedTerm[]): number {
  return terms.reduce((sum, term) => sum + term.weight, 0);
}
