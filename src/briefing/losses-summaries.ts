import { statementsOf, type Statements } from '../merge/claims.js';
import { liftings } from '../merge/lifts.js';
import { summaryOf } from '../merge/wording.js';
import { parseSummary } from '../states/summary.js';
import type { NumberedState } from '../store/history.js';
import { positionIn } from '../store/positions.js';
import type { Store } from '../store/store.js';
import type { Thread } from '../store/threads.js';

/** A state whose content is known: a summary, a merge, or the nothing that an emptied context holds. */
export interface Summary {
  placed: NumberedState;
  /** Whether it took the place of everything before it. A partial summary and a clone's merge only add. */
  replacesAll: boolean;
  /** The records from this position on stayed in the context word for word. */
  keptFrom: number;
  /** Its text in lower case. */
  lower: string;
  /** Parsed at first use, since most judgements need few summaries. */
  statements(): Statements;
  /** Those that take a rule back. */
  liftings(): Statements;
}

/** Something that the agent knew, and that none of its summaries since `droppedBy` holds. */
export interface Dropped {
  text: string;
  droppedBy: Summary;
  /** The first summary that held it, if one did. */
  heldBy: Summary | undefined;
}

export function readSummaries(store: Store, thread: Thread, states: NumberedState[]): Summary[] {
  return states
    .filter(({ state }) => state.kind === 'text' || state.kind === 'merged' || state.emptied)
    .map((placed) => {
      const { state, position } = placed;
      const kept = positionIn(store, thread, state.keptFrom);
      let parsed: Statements | undefined;
      let lifts: Statements | undefined;
      const statements = (): Statements => {
        parsed ??= statementsOf(parseSummary(summaryOf(state)));
        return parsed;
      };
      return {
        placed,
        replacesAll: state.kind !== 'merged' && state.covers === 'all',
        keptFrom: kept < 0 ? position : kept,
        lower: state.text.toLowerCase(),
        statements,
        liftings() {
          lifts ??= liftings(statements());
          return lifts;
        },
      };
    });
}

/** Follows something through the summaries that came after it. Undefined if the agent still has it. */
export function traceDrop(text: string, later: Summary[], holds: (summary: Summary) => boolean): Dropped | undefined {
  const droppedBy = later.slice(later.findLastIndex(holds) + 1).find((summary) => summary.replacesAll);
  return droppedBy && { text, droppedBy, heldBy: later.find(holds) };
}
