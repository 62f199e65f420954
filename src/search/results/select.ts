import type { Store } from '../../store/store.js';
import { takeBestGrouped, weighEvidence, type CandidateOptions } from '../rank/candidates.js';
import type { Ranked } from '../rank/neighbours.js';
import { createTurnFinder, groupByTurn, type Draft, type TurnFinder } from './turns.js';

/** Picks the records for the best results. Without `byTurn`, each record is a result of its own. */
export function selectResults(store: Store, ranking: Ranked[], options: CandidateOptions, byTurn: boolean): Draft[] {
  const findTurn: TurnFinder = byTurn ? createTurnFinder(store) : () => undefined;
  const candidates = takeBestGrouped(store, ranking, options, findTurn);
  weighEvidence(store, candidates, options);
  const bestFirst = [
    ...candidates.filter((each) => each.pinned),
    ...candidates.filter((each) => !each.pinned).sort((a, b) => b.score - a.score),
  ];
  return groupByTurn(store, bestFirst, findTurn, options.limit);
}
