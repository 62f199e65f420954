import type { Scope } from '../store/search.js';
import type { Store } from '../store/store.js';
import type { Model } from './embedding/model.js';
import { search, type Found } from './rank/search.js';
import type { Hit } from './results/hit.js';
import { buildHits, type HitOptions } from './results/hits.js';

type ResultOptions = Omit<HitOptions, 'terms' | 'outcome' | 'threads'>;

/** If this many matches were grouped as repeats, the ranking may have been too short to reach other records. */
const MAX_REPEATS = 100;
const EXTRA_DEPTH = 5000;

/** Finds a query's results. If repeats of one command fill the ranking, it searches again with a longer one. */
export async function find(
  store: Store,
  query: string,
  scope: Scope,
  resultOptions: ResultOptions,
  model?: Model,
): Promise<Found & { results: Hit[] }> {
  const searchToDepth = async (depth: number): Promise<Found & { results: Hit[] }> => {
    const found = await search(store, query, scope, depth, model);
    const options = { ...resultOptions, terms: found.terms, outcome: found.intent.outcome, threads: scope.threads };
    return { ...found, results: buildHits(store, found.ranking, options) };
  };
  const first = await searchToDepth(resultOptions.limit);
  const repeats = first.results.reduce((sum, each) => sum + (each.command?.runs ?? 1) - 1, 0);
  return repeats < MAX_REPEATS ? first : searchToDepth(resultOptions.limit + EXTRA_DEPTH);
}
