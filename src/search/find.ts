import type { Scope } from '../store/search.js';
import type { Store } from '../store/store.js';
import type { Model } from './embedding/model.js';
import { listMatches, readMatching, type Pattern } from './pattern.js';
import { compareByTime, type CandidateOptions } from './rank/candidates.js';
import type { Ranked } from './rank/neighbours.js';
import { putEndingFirst } from './rank/recap.js';
import { search } from './rank/search.js';
import { fitResults } from './results/budget.js';
import type { Hit, Results } from './results/hit.js';
import { prepareHits } from './results/hits.js';
import { addLaterTurns } from './results/later.js';
import { markTerms, weighQuery } from './results/marks.js';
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
  let found = await search(store, query, scope, options.limit, model, options.also);
  // A list, and a search for one type of record, has no turns in it.
  const byTurn = found.terms.length > 0 && !scope.tags;
  const select = (): Draft[] => {
    const { ranking, intent, terms } = found;
    const ordered = intent.recap && terms.length > 0 ? putEndingFirst(store, ranking, scope) : ranking;
    return selectResults(store, ordered, { ...options, threads, outcome: intent.outcome }, byTurn);
  };
  let drafts = select();
  if (drafts.reduce((sum, { parts }) => sum + parts[0].match.runs - 1, 0) >= MAX_REPEATS) {
    found = await search(store, query, scope, options.limit + EXTRA_DEPTH, model, options.also);
    drafts = select();
  }
  const { ranking, terms, allTerms } = found;
  if (terms.length > 0)
    addLaterTurns(store, drafts, { ranking, threads, mark: markTerms(terms), whole: weighQuery(terms) });
  const notes = describeMissingWords(store, found, threads, drafts.length > 0);
  return present(store, drafts, ranking.length, notes, { ...options, mark: markTerms(allTerms) });
}

/** Finds the newest records that have a phrase or a pattern, and counts them all. */
export function findPattern(store: Store, pattern: Pattern, scope: Scope, options: FindOptions): Results {
  const ranking = listMatches(store, pattern, scope).map((key): Ranked => ({ key, score: 1, pinned: true }));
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
  const leads = new Map<Hit, Draft>(fitted.results.map((hit, at) => [hit, drafts[at] as Draft]));
  const lead = (hit: Hit): Draft['parts'][0]['match'] => (leads.get(hit) as Draft).parts[0].match;
  return { ...fitted, results: fitted.results.toSorted((a, b) => compareByTime(lead(a), lead(b))) };
}
