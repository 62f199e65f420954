/** At what point of its turn a record stands says how likely it is to be an answer. */
import { listRankedPlaces } from '../../store/places.js';
import type { Store } from '../../store/store.js';
import type { Ranked } from './neighbours.js';
import { WEIGHTS } from './weights.js';

/** Only the places of this many top records are read. The others gain nothing. */
const MAX_PLACED = 100;
/** What is said and noted on the way, unlike a request, an output or a conclusion. */
const PASSING = ['assistant', 'plan', 'task', 'report', 'edit', 'notice'];

/** Raises the top records of a ranking, except passing remarks. */
export function weighPlaces(store: Store, ranking: Ranked[]): void {
  const top = new Map(ranking.slice(0, MAX_PLACED).map((each) => [each.key, each]));
  for (const { key, tag, endsTurn } of listRankedPlaces(store, [...top.keys()]))
    if (endsTurn || !PASSING.includes(tag)) (top.get(key) as Ranked).score *= WEIGHTS.substantive;
}
