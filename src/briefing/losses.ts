import type { PlacedState } from '../core/records.js';
import { findBreaks, type Break } from '../merge/breaks.js';
import { readHistory, type NumberedState } from '../store/history.js';
import type { Store } from '../store/store.js';
import type { Thread } from '../store/threads.js';
import { findDroppedChecks } from './losses-checks.js';
import { findDroppedRules } from './losses-rules.js';
import { readSummaries } from './losses-summaries.js';
import type { UncomparedReason } from './losses-wording.js';

/**
 * Finds where a thread lost memory, in order. `states` are those that make up its memory. Drift means that a summary
 * dropped a standing rule or a failing check, and the agent has not seen it since.
 */
export function findLosses(store: Store, thread: Thread, states: NumberedState[]): Break[] {
  const certain = findBreaks(states);
  const summaries = readSummaries(store, thread, states);
  if (!summaries.some((summary) => summary.replacesAll)) return certain;
  const dropped = [...findDroppedRules(store, thread, summaries), ...findDroppedChecks(store, thread, summaries)];
  return states.flatMap((placed, index): Break[] => {
    const known = certain.find(({ firstBad }) => firstBad === placed);
    if (known) return [known];
    const here = dropped.filter(({ droppedBy }) => droppedBy.placed === placed);
    if (here.length === 0) return [];
    const earlier = states.slice(0, index);
    const from = earlier.find((each) => here.some(({ heldBy }) => heldBy?.placed === each)) ?? placed;
    const lastGood = earlier.findLast(({ state }) => state.kind !== 'unreadable');
    return [{ kind: 'drift', lastGood, firstBad: placed, from, dropped: here.map(({ text }) => text) }];
  });
}

/** Each compaction, with the reason if it could not be compared with the transcript. */
export function listComparisons(
  store: Store,
  thread: Thread,
  states: NumberedState[],
): { placed: PlacedState; reason: UncomparedReason | undefined }[] {
  const [opening] = readHistory(store, thread.key, { tags: ['user', 'task', 'plan', 'goal', 'command'], limit: 1 });
  const findReason = ({ state, position }: NumberedState): UncomparedReason | undefined => {
    if (state.emptied) return undefined;
    if (state.kind === 'opaque') return 'encrypted';
    if (state.kind === 'unreadable') return 'unreadable';
    if (state.covers !== 'all') return 'partial';
    return opening && opening.position < position ? undefined : 'no-transcript';
  };
  return states.filter(({ number }) => number !== null).map((placed) => ({ placed, reason: findReason(placed) }));
}
