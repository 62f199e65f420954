import type { Scope } from '../store/search.js';
import type { Store } from '../store/store.js';
import type { Model } from './embedding/model.js';
import { listMatches, readMatching, type Pattern } from './pattern.js';
import { compareByTime, type CandidateOptions } from './rank/candidates.js';
import type { Ranked } from './rank/neighbours.js';
import { putEndingFirst } from './rank/recap.js';
import { search, type Found } from './rank/search.js';
import { fitResults } from './results/budget.js';
import type { Results } from './results/hit.js';
import { prepareHits } from './results/hits.js';
import { addLaterTurns } from './results/later.js';
import { markTerms } from './results/marks.js';
import { describeMissingWords } from './results/notes.js';
import type { QuoteOptions } from './results/quote.js';
import { selectResults } from './results/select.js';
import type { Draft } from './results/turns.js';

export interface FindOptions extends Pick<CandidateOptions, 'limit' | 'treeFor'>, Pick<QuoteOptions, 'config'> {
  /** Other wordings of the query. */
  also?: string[];
  /** The most bytes that the answer may take as text. */
  bytes?: number;
  /** Give the best results in the order in which they happened. */
  timeline: boolean;
  /** Ends the answer's note. */
  remark?: string;
}

/** If this many matches were grouped as repeats, the ranking may have been too short to reach other records. */
const MAX_REPEATS = 100;
const EXTRA_DEPTH = 5000;

/** Finds a query's results. If repeats of one command fill the ranking, it searches again with a longer one. */
export async function find(
  store: Store,
  query: string,
  scope: Scope,
  options: FindOptions,
  model?: Model,
): Promise<Results> {
  const { threads } = scope;
  const searchToDepth = async (depth: number): Promise<Found & { drafts: Draft[]; isEnding: boolean }> => {
    const found = await search(store, query, scope, depth, model, options.also);
    const { ranking, intent, terms } = found;
    const ending = intent.recap && terms.length > 0 ? putEndingFirst(store, ranking, scope) : undefined;
    // A list, and a search for one type of record, is not grouped by turn.
    const byTurn = terms.length > 0 && !scope.tags;
    const drafts = selectResults(store, ending ?? ranking, { ...options, threads, outcome: intent.outcome }, byTurn);
    return { ...found, drafts, isEnding: ending !== undefined && !options.timeline };
  };
  const first = await searchToDepth(options.limit);
  const repeats = first.drafts.reduce((sum, { parts }) => sum + parts[0].match.runs - 1, 0);
  const found = repeats < MAX_REPEATS ? first : await searchToDepth(options.limit + EXTRA_DEPTH);
  const { drafts, ranking, allTerms } = found;
  addLaterTurns(store, drafts, found, threads);
  const notes = describeMissingWords(store, found, threads, drafts.length > 0);
  if (found.isEnding) notes.push('First comes the end of the latest thread about this.');
  return present(store, drafts, ranking.length, notes, { ...options, mark: markTerms(allTerms) });
}

/** Finds the newest records that have a phrase or a pattern, and counts them all. */
export function findPattern(store: Store, pattern: Pattern, scope: Scope, options: FindOptions): Results {
  const ranking = listMatches(store, pattern, scope).map((key): Ranked => ({ key, score: 1, keepsPlace: true }));
  const drafts = selectResults(store, ranking, { ...options, threads: scope.threads, outcome: undefined }, false);
  for (const { match } of drafts.flatMap(({ parts }) => parts[0]))
    match.searchable = readMatching(store, match.stored, pattern);
  return present(store, drafts, ranking.length, [], { ...options, mark: pattern.mark, verbatim: true });
}

function present(
  store: Store,
  drafts: Draft[],
  matches: number,
  notes: string[],
  options: FindOptions & QuoteOptions,
): Results {
  const note = [...notes, options.remark ?? ''].join(' ').trim() || undefined;
  const fitted = fitResults(prepareHits(store, drafts, options), { matches, note }, options.bytes);
  if (!options.timeline) return fitted;
  const timed = fitted.results.map((hit, at) => ({ hit, lead: (drafts[at] as Draft).parts[0].match }));
  return { ...fitted, results: timed.sort((a, b) => compareByTime(a.lead, b.lead)).map(({ hit }) => hit) };
}
