import { sortNewestFirst, keysInScope, recordCount } from '../../store/search.js';
import type { Store } from '../../store/store.js';
import {
  intersectPostings,
  readPostings,
  listNewestPostings,
  findNthNewestPosting,
  scoreBm25,
} from '../../store/words.js';
import type { Term } from '../query/terms.js';
import { LEVELS, type CandidateSet } from './candidate-set.js';
import { WEIGHTS } from './weights.js';

export interface WeightedTerm extends Term {
  /** Inverse document frequency. */
  weight: number;
  /** How many records contain it. For a common term this is an estimate. */
  hits: number;
  /** The keys of those records, ascending. Null for a common term, whose list is slow to read and adds little. */
  postings: number[] | null;
}

export interface WordMatch {
  /** The BM25 score divided by that of the best match. */
  bm25: number;
  /** The query's terms that the record contains. `coverage` is their share of the query's total weight. */
  matched: WeightedTerm[];
  coverage: number;
  /** The share of the query's identifiers that the record contains. It is lowered if even the rarest is common. */
  exactness: number;
}

/** BM25 is computed for this many records: those that contain most of the query. */
const MAX_SCORED = 400;
/** How many of those are kept, by the size of the candidate set. */
const MAX_KEPT = { small: 200, large: 120 };
/** BM25 is low for long outputs, so this many records with the best coverage are kept whatever their score. */
const KEPT_BY_COVERAGE = 20;
/** If the query asks for the latest match, this many of the newest are kept too. */
const KEPT_BY_RECENCY = 50;
/** A term is common when it is in more records than this, and in more than this share of them. */
const [COMMON_HITS, COMMON_SHARE] = [10_000, 0.1];
/** How many of a term's oldest and newest postings are read to estimate how common it is. */
const SAMPLE = 500;

export function weighTerms(store: Store, terms: Term[]): WeightedTerm[] {
  const total = recordCount(store);
  return terms.map((term) => {
    const { hits, postings } = lookUpTerm(store, term, total);
    return { ...term, hits, postings, weight: Math.log(1 + (Math.max(0, total - hits) + 0.5) / (hits + 0.5)) };
  });
}

export function matchByWords(
  candidates: CandidateSet,
  terms: WeightedTerm[],
  wanted: number,
  latest = false,
): Map<number, WordMatch> {
  const present = terms.filter((term) => term.hits > 0);
  const listed = present.filter((term) => term.postings);
  const common = present.filter((term) => !term.postings).sort((a, b) => a.hits - b.hits);
  const most = Math.max(wanted, candidates.size > COMMON_HITS ? MAX_KEPT.large : MAX_KEPT.small);
  const scored = findBestByBm25(candidates, listed, most, latest);
  const first = scored.reduce((least, { key }) => Math.min(least, key), candidates.last);
  const postings = new Map(
    present.map((term) => [
      term,
      term.postings ?? (scored.length > 0 ? intersectPostings(candidates.store, term, listed, first) : []),
    ]),
  );
  const identifiers = present.filter((term) => term.identifier);
  const rarity = Math.min(1, WEIGHTS.rareIdentifierHits / Math.min(...identifiers.map((term) => term.hits)));
  const perIdentifierWeight = rarity / (sumWeights(identifiers) || 1);
  const whole = sumWeights(terms);
  const createMatch = (matched: WeightedTerm[], bm25: number): WordMatch => ({
    bm25,
    matched,
    coverage: sumWeights(matched) / whole,
    exactness: sumWeights(matched.filter((term) => term.identifier)) * perIdentifierWeight,
  });
  const best = scored[0]?.score || 1;
  const matches = new Map<number, WordMatch>();
  for (const { key, score } of scored) {
    const matched = present.filter((term) => includes(postings.get(term) ?? [], key));
    matches.set(key, createMatch(matched, score / best));
  }
  // If too few matched, add the newest records that have all the common terms, then those with only the rarer ones.
  for (let matched = common; matched.length > 0 && matches.size < wanted; matched = matched.slice(0, -1)) {
    const match = createMatch(matched, sumWeights(matched) / sumWeights(present));
    for (const key of listNewestPostings(candidates.store, matched, candidates.scope, candidates.last, most))
      if (!matches.has(key)) matches.set(key, match);
  }
  return matches;
}

function lookUpTerm(store: Store, term: Term, total: number): Pick<WeightedTerm, 'hits' | 'postings'> {
  const common = Math.max(COMMON_HITS, COMMON_SHARE * total);
  let postings = readPostings(store, term, total > common ? SAMPLE : -1);
  if (total > common && postings.length === SAMPLE) {
    const extrapolateHits = (span: number): number => Math.round((SAMPLE * total) / span);
    let hits = extrapolateHits(postings.at(-1) ?? total);
    if (hits > common)
      hits = Math.min(hits, extrapolateHits(total + 1 - (findNthNewestPosting(store, term, SAMPLE) ?? 0)));
    if (hits > common) return { hits, postings: null };
    postings = readPostings(store, term);
  }
  return { hits: postings.length, postings };
}

function findBestByBm25(
  candidates: CandidateSet,
  terms: WeightedTerm[],
  wanted: number,
  latest: boolean,
): { key: number; score: number }[] {
  const { store, scope } = candidates;
  const { pool, listBestCovered } = findBestCovered(candidates, terms, Math.max(MAX_SCORED, wanted));
  const favoured = new Set(pool.slice(0, KEPT_BY_COVERAGE));
  if (latest && pool.length > wanted) {
    const inScope = [...keysInScope(store, listBestCovered(), scope)];
    for (const key of sortNewestFirst(store, inScope).slice(0, KEPT_BY_RECENCY)) favoured.add(key);
  }
  const scored = pool.length > 0 ? scoreBm25(store, terms, [...new Set([...pool, ...favoured])]) : [];
  return scored.filter(({ key }, at) => at < wanted || favoured.has(key));
}

/** The `wanted` records that have most of the terms' weight, and a function that lists all those equal to the first. */
function findBestCovered(
  candidates: CandidateSet,
  terms: WeightedTerm[],
  wanted: number,
): { pool: number[]; listBestCovered: () => number[] } {
  const only = terms.length === 1 ? terms[0]?.postings : undefined;
  if (only) return { pool: candidates.takeFirst(new Int32Array(only).reverse(), wanted), listBestCovered: () => only };
  const { mask } = candidates;
  const sums = new Uint16Array(mask.length);
  const touched: number[] = [];
  const unit = (LEVELS - 1 - terms.length) / sumWeights(terms);
  for (const { postings, weight } of terms) {
    const level = Math.ceil(weight * unit);
    // Plain loops: most of these run once, before V8 has optimised them.
    for (let at = 0; postings && at < postings.length; at++) {
      const key = postings[at] as number;
      if (mask[key] !== 1) continue;
      if (sums[key] === 0) touched.push(key);
      (sums[key] as number) += level;
    }
  }
  const keys = new Int32Array(touched).sort();
  const levels = new Uint16Array(keys.length);
  for (let at = 0; at < keys.length; at++) levels[at] = sums[keys[at] as number] as number;
  const pool = candidates.best(keys, levels, wanted);
  return { pool, listBestCovered: () => touched.filter((key) => sums[key] === sums[pool[0] as number]) };
}

function includes(ascending: number[], key: number): boolean {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((ascending[middle] as number) < key) low = middle + 1;
    else high = middle;
  }
  return ascending[low] === key;
}

export function sumWeights(terms: WeightedTerm[]): number {
  return terms.reduce((sum, term) => sum + term.weight, 0);
}
