import { listStatements, type Statement } from '../merge/claims.js';
import { listRevocations } from '../merge/revocations.js';
import { maskedSummary } from '../merge/wording.js';
import { parseSummary } from '../states/summary.js';
import type { NumberedState } from '../store/history.js';
import { findPosition } from '../store/positions.js';
import type { Store } from '../store/store.js';
import type { Thread } from '../store/threads.js';

/** A state whose content is known: a summary, a merge, or an emptied context. */
export interface Summary {
  placed: NumberedState;
  /** Whether it replaced everything before it. A partial summary and a clone's merge only add to that. */
  replacesAll: boolean;
  /** The records from this position on stayed in the context word for word. */
  keptFrom: number;
  /** Its text in lower case. */
  lower: string;
  /** Parsed at first use, since most summaries are never needed. */
  statements(): Statement[];
  /** The statements that revoke a rule. */
  revocations(): Statement[];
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
      const kept = findPosition(store, thread, state.keptFrom);
      let parsed: Statement[] | undefined;
      let revoking: Statement[] | undefined;
      const statements = (): Statement[] => {
        parsed ??= listStatements(parseSummary(maskedSummary(state)));
        return parsed;
      };
      return {
        placed,
        replacesAll: state.kind !== 'merged' && state.covers === 'all',
        keptFrom: kept < 0 ? position : kept,
        lower: state.text.toLowerCase(),
        statements,
        revocations() {
          revoking ??= listRevocations(statements());
          return revoking;
        },
      };
    });
}

/** Finds which of the `later` summaries dropped something for good. Undefined if the agent still has it. */
export function traceDrop(text: string, later: Summary[], holds: (summary: Summary) => boolean): Dropped | undefined {
  const droppedBy = later.slice(later.findLastIndex(holds) + 1).find((summary) => summary.replacesAll);
  return droppedBy && { text, droppedBy, heldBy: later.find(holds) };
}
