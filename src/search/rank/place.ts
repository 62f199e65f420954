/** Where a record stands says how likely it is to be an answer: in which thread, and at what point of its turn. */
import { listRankedPlaces } from '../../store/places.js';
import type { Store } from '../../store/store.js';
import type { Ranked } from './neighbours.js';
import { WEIGHTS } from './weights.js';

/** Only the places of this many top records are read. The others gain nothing. */
const MAX_PLACED = 100;
/** What is said and noted on the way, unlike a request, an output or a conclusion. */
const PASSING = ['assistant', 'plan', 'task', 'report', 'edit', 'notice'];

/** Raises the top records of a ranking: all but passing remarks, and those in the threads that match best. */
export function weighPlaces(store: Store, ranking: Ranked[]): void {
  const top = new Map(ranking.slice(0, MAX_PLACED).map((each) => [each.key, each]));
  const places = listRankedPlaces(store, [...top.keys()]);
  const bestInThread = new Map<number, number>();
  for (const { key, thread } of places)
    bestInThread.set(thread, Math.max((top.get(key) as Ranked).score, bestInThread.get(thread) ?? 0));
  const best = Math.max(...bestInThread.values()) || 1;
  for (const { key, tag, thread, endsTurn } of places) {
    const byTurn = endsTurn || !PASSING.includes(tag) ? WEIGHTS.substantive : 1;
    const byThread = 1 + (WEIGHTS.bestThread * (bestInThread.get(thread) as number)) / best;
    (top.get(key) as Ranked).score *= byTurn * byThread;
  }
}
