import { recordsByKeys } from '../../store/records.js';
import { byRecency, keysInScope, newestIn, type Scope } from '../../store/search.js';
import type { Store } from '../../store/store.js';
import type { Model } from '../embedding/model.js';
import { asksWhatWasSaid, intentOf, type Intent } from '../query/intent.js';
import { periodIn } from '../query/period.js';
import { respellings, respelt } from '../query/spelling.js';
import { termsOf } from '../query/terms.js';
import { weighTerms, type WeightedTerm } from './by-words.js';
import { Field } from './candidate-set.js';
import type { Ranked } from './neighbours.js';
import { rank } from './rank.js';
import { openingOf, recapOf } from './recap.js';

export interface Found {
  ranking: Ranked[];
  terms: WeightedTerm[];
  intent: Intent;
  /** Words of the query, and what was searched for in their place. */
  respelt: Map<string, string>;
}

/** Enough beyond the limit that runs which fold into one still leave a full list. */
const SPARE = 200;
/** What is not of the kind that was asked for scores at most this share of the least that is. */
const UNASKED_SHARE = 0.5;
const MOST_ECHOES = 5;

/** Ranks the records in scope for a query. An empty one lists the newest. */
export async function search(store: Store, query: string, scope: Scope, limit: number, model?: Model): Promise<Found> {
  const period = periodIn(query, new Date());
  const intent = intentOf(query, period?.words);
  const opening = intent.opening ? openingOf(store, scope, limit) : [];
  if (opening.length > 0) return { ranking: inOrder(opening, true), terms: [], intent, respelt: new Map() };
  // The caller's own filter on the type outranks the question's.
  const tags = intent.focus?.tags?.filter((tag) => scope.tags?.includes(tag) ?? true);
  const focused = tags?.length ? { ...scope, ...intent.focus, tags } : undefined;
  if (!intent.subject.trim() && (focused || !intent.kind)) {
    const then = period && { since: Math.max(period.from, scope.since ?? 0), until: period.until };
    const keys =
      intent.recap && !then
        ? recapOf(store, scope, limit)
        : newestIn(store, { ...(focused ?? scope), ...then }, limit + SPARE);
    const ranking = answersIn(store, inOrder(keys, !intent.unresolved), intent);
    // With nothing to list, a record may still have the word: "plan" or "yesterday".
    const isOneWord = period ? !intent.recap && !intent.focus : intent.kind !== undefined;
    if (ranking.length > 0 || !isOneWord) return { ranking, terms: [], intent, respelt: new Map() };
  }

  let subject = intent.subject || intent.kind || query;
  let terms = weighTerms(store, termsOf(subject));
  const words = respellings(store, subject, terms);
  if (words.size > 0) terms = weighTerms(store, termsOf((subject = respelt(subject, words))));
  const vector = model && terms.length > 0 ? await model.embed(subject, 'query') : null;
  const rankIn = (within: Scope): Ranked[] => {
    const ranking = rank(new Field(store, within), { terms, vector, period, latest: intent.latest }, limit);
    return intent.latest ? newestFirst(store, ranking) : ranking;
  };
  const asked = focused ? answersIn(store, rankIn(focused), intent) : [];
  const ranking = asked.length >= limit ? asked : followedBy(asked, rankIn(scope));
  return { ranking, terms, intent, respelt: words };
}

/** Unless they are pinned, the evidence may still reorder them. */
function inOrder(keys: number[], pinned: boolean): Ranked[] {
  return keys.map((key) => ({ key, score: 1, pinned }));
}

/** Leaves out what is of the right kind and yet no answer. */
function answersIn(store: Store, ranking: Ranked[], { passed, focus }: Intent): Ranked[] {
  const fromUser = focus?.tags?.includes('user');
  if (!passed && !fromUser) return ranking;
  const keys = ranking.map((each) => each.key);
  // When an agent searches for what the user asked it, that question is in the store already, and matches best.
  const echoes = recordsByKeys(store, fromUser ? keys.slice(0, MOST_ECHOES) : [])
    .filter(({ record }) => record.type === 'message' && asksWhatWasSaid(record.text))
    .map((each) => each.key);
  const wrong = passed ? keysInScope(store, keys, { threads: null, failed: true }) : new Set(echoes);
  return ranking.filter((each) => !wrong.has(each.key));
}

/** Those that match as fully as any does come first, by time. */
function newestFirst(store: Store, ranking: Ranked[]): Ranked[] {
  const most = Math.max(0, ...ranking.map(({ words }) => (words && words.coverage >= 0.5 ? words.held.length : 0)));
  const isFull = ({ words, score }: Ranked): boolean =>
    most > 0 ? words?.held.length === most && words.coverage >= 0.5 : score >= 0.85 * (ranking[0]?.score ?? 0);
  const full = new Map(ranking.filter(isFull).map((each) => [each.key, each]));
  const pinned = byRecency(store, [...full.keys()]).map((key) => ({ ...(full.get(key) as Ranked), pinned: true }));
  return [...pinned, ...ranking.filter((each) => !full.has(each.key))];
}

function followedBy(first: Ranked[], rest: Ranked[]): Ranked[] {
  if (first.length === 0) return rest;
  const taken = new Set(first.map((each) => each.key));
  const scoresOf = (ranking: Ranked[]): number[] => ranking.map((each) => each.score);
  const share = (UNASKED_SHARE * Math.min(...scoresOf(first))) / Math.max(...scoresOf(rest));
  const others = rest.filter((each) => !taken.has(each.key));
  return [...first, ...others.map((each) => ({ ...each, score: each.score * share, pinned: false }))];
}
