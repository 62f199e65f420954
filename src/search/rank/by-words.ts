import { byRecency, keysInScope, recordCount } from '../../store/search.js';
import type { Store } from '../../store/store.js';
import { holdersAmong, holdersOf, newestHolders, nthNewestHolder, scoresOf } from '../../store/words.js';
import type { Term } from '../query/terms.js';
import { LEVELS, type Field } from './candidate-set.js';

export interface WeightedTerm extends Term {
  /** Inverse document frequency. */
  weight: number;
  /** How many records hold it; for a common term, about how many. */
  hits: number;
  /** Their keys, ascending. Null for a common term: listing its records takes long and changes little. */
  holders: number[] | null;
}

export interface WordMatch {
  /** BM25, as a share of the best match's. */
  strength: number;
  /** The query's terms that the record holds, and their share of its weight. */
  held: WeightedTerm[];
  coverage: number;
  /** The share of the query's identifiers that it holds. */
  exactness: number;
}

/** So many of the records that hold most of the query get a BM25 score, and so many of those go on. */
const [SCORED, CANDIDATES] = [400, { inSmallField: 200, inLargeField: 120 }];
/**
 * Whatever their BM25 score, which is low for a long output, so many of those that hold most go on too. When the
 * latest match is wanted, so do so many of the newest.
 */
const [FULLEST, NEWEST] = [20, 50];
/** A term is common when it is in more records than this, and in more than this share of them. */
const [COMMON_HITS, COMMON_SHARE] = [10_000, 0.1];
/** How many of a term's oldest and newest records tell how common it is. */
const SAMPLE = 500;

export function weighTerms(store: Store, terms: Term[]): WeightedTerm[] {
  const total = recordCount(store);
  return terms.map((term) => {
    const { hits, holders } = lookUp(store, term, total);
    return { ...term, hits, holders, weight: Math.log(1 + (Math.max(0, total - hits) + 0.5) / (hits + 0.5)) };
  });
}

export function matchByWords(
  field: Field,
  terms: WeightedTerm[],
  wanted: number,
  latest = false,
): Map<number, WordMatch> {
  const present = terms.filter((term) => term.hits > 0);
  const listed = present.filter((term) => term.holders);
  const common = present.filter((term) => !term.holders).sort((a, b) => a.hits - b.hits);
  const most = Math.max(wanted, field.size > COMMON_HITS ? CANDIDATES.inLargeField : CANDIDATES.inSmallField);
  const scored = bestScored(field, listed, most, latest);
  const first = scored.reduce((least, { key }) => Math.min(least, key), field.last);
  const holders = new Map(
    present.map((term) => [
      term,
      term.holders ?? (scored.length > 0 ? holdersAmong(field.store, term, listed, first) : []),
    ]),
  );
  const identifiers = weightOf(present.filter((term) => term.identifier)) || 1;
  const whole = weightOf(terms);
  const matchOf = (held: WeightedTerm[], strength: number): WordMatch => ({
    strength,
    held,
    coverage: weightOf(held) / whole,
    exactness: weightOf(held.filter((term) => term.identifier)) / identifiers,
  });
  const best = scored[0]?.score || 1;
  const matches = new Map<number, WordMatch>();
  for (const { key, score } of scored) {
    const held = present.filter((term) => includes(holders.get(term) ?? [], key));
    matches.set(key, matchOf(held, score / best));
  }
  // Common terms alone: the newest records that hold them all, then those that hold the rarer ones.
  for (let held = common; held.length > 0 && matches.size < wanted; held = held.slice(0, -1)) {
    const match = matchOf(held, weightOf(held) / weightOf(present));
    for (const key of newestHolders(field.store, held, field.scope, field.last, most))
      if (!matches.has(key)) matches.set(key, match);
  }
  return matches;
}

function lookUp(store: Store, term: Term, total: number): Pick<WeightedTerm, 'hits' | 'holders'> {
  const common = Math.max(COMMON_HITS, COMMON_SHARE * total);
  let holders = holdersOf(store, term, total > common ? SAMPLE : -1);
  if (total > common && holders.length === SAMPLE) {
    const hitsIfSpread = (span: number): number => Math.round((SAMPLE * total) / span);
    let hits = hitsIfSpread(holders.at(-1) ?? total);
    if (hits > common) hits = Math.min(hits, hitsIfSpread(total + 1 - (nthNewestHolder(store, term, SAMPLE) ?? 0)));
    if (hits > common) return { hits, holders: null };
    holders = holdersOf(store, term);
  }
  return { hits: holders.length, holders };
}

/** Best first. */
function bestScored(
  field: Field,
  terms: WeightedTerm[],
  wanted: number,
  latest: boolean,
): { key: number; score: number }[] {
  const { mask } = field;
  const sums = new Uint16Array(mask.length);
  const touched: number[] = [];
  const unit = (LEVELS - 1 - terms.length) / weightOf(terms);
  for (const { holders, weight } of terms) {
    const level = Math.ceil(weight * unit);
    // Plain loops: most of these run once, before V8 has optimised them.
    for (let at = 0; holders && at < holders.length; at++) {
      const key = holders[at] as number;
      if (mask[key] !== 1) continue;
      if (sums[key] === 0) touched.push(key);
      (sums[key] as number) += level;
    }
  }
  const keys = terms.length > 1 ? new Int32Array(touched).sort() : new Int32Array(touched);
  const levels = new Uint16Array(keys.length);
  for (let at = 0; at < keys.length; at++) levels[at] = sums[keys[at] as number] as number;
  const pool = field.best(keys, levels, Math.max(SCORED, wanted));
  const { store, scope } = field;
  const favoured = new Set(pool.slice(0, FULLEST));
  if (latest && pool.length > wanted) {
    const fullest = touched.filter((key) => sums[key] === sums[pool[0] as number]);
    for (const key of byRecency(store, [...keysInScope(store, fullest, scope)]).slice(0, NEWEST)) favoured.add(key);
  }
  const scored = pool.length > 0 ? scoresOf(store, terms, [...new Set([...pool, ...favoured])]) : [];
  return scored.filter(({ key }, at) => at < wanted || favoured.has(key));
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

export function weightOf(terms: WeightedTerm[]): number {
  return terms.reduce((sum, term) => sum + term.weight, 0);
}
