import { recordsByKeys } from '../../store/records.js';
import { sortNewestFirst, keysInScope, listNewest, type Scope } from '../../store/search.js';
import type { Store } from '../../store/store.js';
import type { Model } from '../embedding/model.js';
import { asksWhatWasSaid, parseIntent, type Intent } from '../query/intent.js';
import { parsePeriod } from '../query/period.js';
import { applyCorrections, findCorrections } from '../query/spelling.js';
import { parseQueryTerms } from '../query/terms.js';
import { weighTerms, type WeightedTerm } from './by-words.js';
import { CandidateSet } from './candidate-set.js';
import { fuseRankings } from './fuse.js';
import type { Ranked } from './neighbours.js';
import { putPinsFirst } from './pins.js';
import { rank, type Query } from './rank.js';
import { listOpening, listRecap } from './recap.js';
import { WEIGHTS } from './weights.js';

export interface Found {
  ranking: Ranked[];
  /** The query's own terms. */
  terms: WeightedTerm[];
  /** Those of its other wordings too. */
  allTerms: WeightedTerm[];
  intent: Intent;
  /** Maps misspelt words of the query to the words that were searched for instead. */
  respelt: Map<string, string>;
}

/** Extra records to list, so that enough remain after repeated runs are grouped. */
const EXTRA_RECORDS = 200;
const MAX_ECHOES = 5;

/**
 * Ranks the records in scope for a query. An empty one lists the newest. The other wordings in `also` add their
 * subjects; what is asked for besides, such as the latest match, is read from the query alone.
 */
export async function search(
  store: Store,
  query: string,
  scope: Scope,
  limit: number,
  model?: Model,
  also: string[] = [],
): Promise<Found> {
  const period = parsePeriod(query, new Date());
  const intent = parseIntent(query, period?.words);
  const listed = (ranking: Ranked[]): Found => ({ ranking, terms: [], allTerms: [], intent, respelt: new Map() });
  const opening = intent.opening ? listOpening(store, scope, limit) : [];
  if (opening.length > 0) return listed(rankInOrder(opening, true));
  // The caller's type filter overrides the kind that the query names.
  const tags = intent.focus?.tags?.filter((tag) => scope.tags?.includes(tag) ?? true);
  const focused = tags?.length ? { ...scope, ...intent.focus, tags } : undefined;
  if (!intent.subject.trim() && (focused || !intent.kind)) {
    const timeScope = period && { since: Math.max(period.from, scope.since ?? 0), until: period.until };
    const keys =
      intent.recap && !timeScope
        ? listRecap(store, scope, limit)
        : listNewest(store, { ...(focused ?? scope), ...timeScope }, limit + EXTRA_RECORDS);
    const ranking = dropNonAnswers(store, rankInOrder(keys, !intent.unresolved), intent);
    // If there is nothing to list, search for the cue itself as a word: "plan" or "yesterday".
    const isOneWord = period ? !intent.recap && !intent.focus : intent.kind !== undefined;
    if (ranking.length > 0 || !isOneWord) return listed(ranking);
  }

  let subject = intent.subject || intent.kind || query;
  let terms = weighTerms(store, parseQueryTerms(subject));
  const respelt = findCorrections(store, subject, terms);
  if (respelt.size > 0) {
    subject = applyCorrections(subject, respelt);
    terms = weighTerms(store, parseQueryTerms(subject));
  }
  // Without "latest", only a speaker's cue gives a focus. Memory of who said what is unreliable, so it is a preference.
  const speakers = intent.latest ? undefined : tags;
  const queries: Query[] = [];
  for (const wording of new Set([subject, ...also.map(readSubject)])) {
    const own = wording === subject ? terms : weighTerms(store, parseQueryTerms(wording));
    const vector = model && own.length > 0 ? await model.embed(wording, 'query') : null;
    if (own.length > 0) queries.push({ terms: own, vector, period, latest: intent.latest, speakers });
  }
  const rankWithin = (within: Scope): Ranked[] => {
    const candidates = new CandidateSet(store, within);
    const rankings = queries.map((each) => rank(candidates, each, limit));
    const ranking = fuseRankings(rankings);
    return intent.latest ? putNewestFirst(store, ranking, rankings.flatMap(listFullMatches)) : ranking;
  };
  const asked = focused && intent.latest ? dropNonAnswers(store, rankWithin(focused), intent) : [];
  let ranking = asked.length >= limit ? asked : appendBelow(asked, rankWithin(scope));
  if (speakers) ranking = dropNonAnswers(store, ranking, intent);
  const allTerms = new Map(queries.toReversed().flatMap((each) => each.terms.map((term) => [term.phrase, term])));
  return {
    ranking: putPinsFirst(store, ranking, queries, scope, limit),
    terms,
    allTerms: [...allTerms.values()],
    intent,
    respelt,
  };
}

function readSubject(wording: string): string {
  return parseIntent(wording, parsePeriod(wording, new Date())?.words).subject;
}

/** Ranks the keys as given. Unless they keep their places, `weighEvidence` may reorder them. */
function rankInOrder(keys: number[], keepsPlace: boolean): Ranked[] {
  return keys.map((key) => ({ key, score: 1, keepsPlace }));
}

/** Drops failed runs if a pass was asked for, and the user's own question if their messages were. */
function dropNonAnswers(store: Store, ranking: Ranked[], { passed, focus }: Intent): Ranked[] {
  const fromUser = focus?.tags?.includes('user');
  if (!passed && !fromUser) return ranking;
  const keys = ranking.map((each) => each.key);
  // The question "what did I say about X?" is already stored when the agent searches, and would match best.
  const echoes = recordsByKeys(store, fromUser ? keys.slice(0, MAX_ECHOES) : [])
    .filter(({ record }) => record.type === 'message' && asksWhatWasSaid(record.text))
    .map((each) => each.key);
  const wrong = passed ? keysInScope(store, keys, { threads: null, failed: true }) : new Set(echoes);
  return ranking.filter((each) => !wrong.has(each.key));
}

/** The records that cover a query best, of which "the latest" is chosen. */
function listFullMatches(ranking: Ranked[]): number[] {
  const most = Math.max(0, ...ranking.map(({ words }) => (words && words.coverage >= 0.5 ? words.matched.length : 0)));
  const isFull = ({ words, score }: Ranked): boolean =>
    most > 0
      ? words?.matched.length === most && words.coverage >= 0.5
      : score >= WEIGHTS.nearBest * (ranking[0]?.score ?? 0);
  return ranking.filter(isFull).map((each) => each.key);
}

/** Puts these records at the top, newest first. */
function putNewestFirst(store: Store, ranking: Ranked[], keys: number[]): Ranked[] {
  const chosen = new Set(keys);
  const full = new Map(ranking.filter((each) => chosen.has(each.key)).map((each) => [each.key, each]));
  const newest = sortNewestFirst(store, [...full.keys()]).map((key) => ({
    ...(full.get(key) as Ranked),
    keepsPlace: true,
  }));
  return [...newest, ...ranking.filter((each) => !full.has(each.key))];
}

function appendBelow(first: Ranked[], rest: Ranked[]): Ranked[] {
  if (first.length === 0) return rest;
  const taken = new Set(first.map((each) => each.key));
  const listScores = (ranking: Ranked[]): number[] => ranking.map((each) => each.score);
  const share = (WEIGHTS.otherKind * Math.min(...listScores(first))) / Math.max(...listScores(rest));
  const others = rest.filter((each) => !taken.has(each.key));
  return [...first, ...others.map((each) => ({ ...each, score: each.score * share, keepsPlace: false }))];
}
