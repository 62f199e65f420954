import { findCurrentPin } from '../../briefing/pin-info.js';
import { hasPins } from '../../store/pins.js';
import { keyOfRecord, recordsByKeys } from '../../store/records.js';
import type { Scope } from '../../store/search.js';
import type { Store } from '../../store/store.js';
import { matchByMeaning } from './by-meaning.js';
import { matchByWords } from './by-words.js';
import { CandidateSet } from './candidate-set.js';
import type { Ranked } from './neighbours.js';
import type { Query } from './rank.js';

/**
 * A pin answers a query if its share of the query's words and its cosine add up to this; with no vector, if the share
 * alone does. docs/project.md has the figures.
 */
const MIN_MATCH = { hybrid: 0.8, words: 0.5 };

/**
 * Moves the live pins that answer a query to the top, the user's first, up to half of the results. If a replaced pin
 * answers, its replacement is moved. Pins are matched on their own, since they are too short to win on score.
 */
export function putPinsFirst(store: Store, ranking: Ranked[], queries: Query[], scope: Scope, limit: number): Ranked[] {
  if (scope.tags?.includes('pin') === false || !hasPins(store)) return ranking;
  const candidates = new CandidateSet(store, { ...scope, tags: ['pin'] });
  const matches = queries.flatMap((query) => listAnswering(candidates, query, limit)).sort((a, b) => b.score - a.score);
  const keys = matches.map(({ key }) => key);
  const pins = recordsByKeys(store, keys).flatMap(({ record }) => findCurrentPin(store, record.id) ?? []);
  const ordered = pins.sort((a, b) => Number(a.by === 'agent') - Number(b.by === 'agent'));
  const first = [...new Set(ordered.map(({ id }) => keyOfRecord(store, id) as number))].slice(0, Math.ceil(limit / 2));
  const score = ranking[0]?.score ?? 1;
  return [
    ...first.map((key) => ({ key, score, keepsPlace: true })),
    ...ranking.filter(({ key }) => !first.includes(key)),
  ];
}

function listAnswering(candidates: CandidateSet, { terms, vector }: Query, limit: number): Ranked[] {
  const words = matchByWords(candidates, terms, limit);
  const meanings = vector ? matchByMeaning(candidates, vector, limit, []) : undefined;
  return [...new Set([...words.keys(), ...(meanings?.keys() ?? [])])].flatMap((key) => {
    const meaning = meanings?.get(key);
    const score = (words.get(key)?.coverage ?? 0) + (meaning?.similarity ?? 0);
    return score >= MIN_MATCH[meaning ? 'hybrid' : 'words'] ? [{ key, score }] : [];
  });
}
