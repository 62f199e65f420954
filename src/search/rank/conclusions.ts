/** What was asked and what was concluded answer more questions than what was said or run on the way. */
import { listTurnPlaces } from '../../store/conclusions.js';
import type { Store } from '../../store/store.js';
import type { Ranked } from './neighbours.js';
import { WEIGHTS } from './weights.js';

/** Only the places of this many top records are read. */
const MAX_PLACED = 100;

/**
 * Raises the requests and the conclusions at the top of a ranking. A conclusion also gains from the best other match
 * in its turn, since it often leaves out the words of the request and of the work.
 */
export function favourConclusions(store: Store, ranking: Ranked[]): void {
  const top = new Map(ranking.slice(0, MAX_PLACED).map((each) => [each.key, each]));
  const places = listTurnPlaces(store, [...top.keys()]).map((place) => ({
    ...place,
    score: (top.get(place.key) as Ranked).score,
  }));
  for (const { key, tag, thread, position, concludesFrom, score } of places) {
    if (tag !== 'user' && concludesFrom === null) continue;
    const earlier = places.filter(
      (other) => other.thread === thread && other.position >= (concludesFrom ?? position) && other.position < position,
    );
    const support = Math.max(0, ...earlier.map((other) => other.score));
    (top.get(key) as Ranked).score = (score + WEIGHTS.turnScore * support) * WEIGHTS.requestOrConclusion;
  }
}
