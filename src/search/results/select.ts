import type { Store } from '../../store/store.js';
import { takeBestGrouped, weighEvidence, type CandidateOptions } from '../rank/candidates.js';
import type { Ranked } from '../rank/neighbours.js';
import { createTurnFinder, draftResults, groupByTurn, listQuotable, type Draft, type TurnFinder } from './turns.js';

/** Picks the records for the best results. Without `byTurn`, each record is a result of its own. */
export function selectResults(store: Store, ranking: Ranked[], options: CandidateOptions, byTurn: boolean): Draft[] {
  const findTurn: TurnFinder = byTurn ? createTurnFinder(store) : () => undefined;
  const candidates = takeBestGrouped(store, ranking, options, findTurn);
  const judge = weighEvidence(store, candidates, options);
  // Judging a command may lower it, which brings others up to be judged.
  for (;;) {
    const bestFirst = [
      ...candidates.filter((each) => each.keepsPlace),
      ...candidates.filter((each) => !each.keepsPlace).sort((a, b) => b.score - a.score),
    ];
    const groups = groupByTurn(store, bestFirst, findTurn, options.limit);
    const unjudged = groups
      .flatMap((matches) =>
        listQuotable(matches)
          .filter(({ stored }) => stored.record.type === 'command')
          .slice(0, 2),
      )
      .filter(({ judged }) => !judged);
    if (unjudged.length === 0) return draftResults(store, groups, findTurn);
    for (const command of unjudged) judge(command);
  }
}
