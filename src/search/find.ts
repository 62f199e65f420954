import type { Scope } from '../store/search.js';
import type { Store } from '../store/store.js';
import type { Model } from './embedding/model.js';
import { search, type Found } from './rank/search.js';
import type { Hit } from './results/hit.js';
import { hitsOf, type HitOptions } from './results/hits.js';

type Showing = Omit<HitOptions, 'terms' | 'outcome' | 'threads'>;

/** Once so many matches have folded away, the ranking may have ended among the repeats. */
const CROWDING_RUNS = 100;
const WIDE_REACH = 5000;

/** A query's results. Where a retry loop has filled the ranking, a longer one is made to see past it. */
export async function find(
  store: Store,
  query: string,
  scope: Scope,
  showing: Showing,
  model?: Model,
): Promise<Found & { results: Hit[] }> {
  const among = async (reach: number): Promise<Found & { results: Hit[] }> => {
    const found = await search(store, query, scope, reach, model);
    const options = { ...showing, terms: found.terms, outcome: found.intent.outcome, threads: scope.threads };
    return { ...found, results: hitsOf(store, found.ranking, options) };
  };
  const first = await among(showing.limit);
  const folded = first.results.reduce((sum, each) => sum + (each.command?.runs ?? 1) - 1, 0);
  return folded < CROWDING_RUNS ? first : among(showing.limit + WIDE_REACH);
}
