import type { Context } from '../context/context.js';
import type { StateRecord } from '../core/records.js';
import { tokensOf } from '../core/tokens.js';
import { holdsOpaque } from '../merge/lineage.js';
import { mergeStates } from '../merge/merge.js';
import { derive } from '../search/indexing/searchable.js';
import { insertRecord } from '../store/records.js';
import type { Thread } from '../store/threads.js';
import { ownStates } from '../threads/breaks.js';
import { timelinesOf } from '../threads/selectors.js';

export const MERGE_BUDGET = 8000;

export function merged(context: Context, named: StateRecord[], budget: number, only: boolean): StateRecord {
  const timelines = timelinesOf(context.store, named);
  const { state, warnings } = mergeStates(named, timelines, { budget, only });
  for (const warning of warnings) context.warn(warning);
  return state;
}

/** A state that is not a merge is carried whole, as the merge of itself. */
export function asMerge(context: Context, state: StateRecord): StateRecord {
  return state.merge ? state : merged(context, [state], roomFor(state), true);
}

/**
 * All that a thread's states know, and those of `also`: each summary, and each opaque state that no later one took in.
 * That mends every break. Undefined for a thread that was never compacted.
 */
export function memoryOf(
  context: Context,
  thread: Thread,
  also: StateRecord[] = [],
  budget = 0,
): StateRecord | undefined {
  const all = ownStates(context.store, thread).map(({ state }) => state);
  const states = all.filter((state) => state.kind !== 'unreadable');
  // What came in a bundle has no turns in this thread, so no digest could stand in for it.
  const first = states.find(
    (state) => !holdsOpaque(state) || state.merge?.received || all[all.indexOf(state) + 1]?.kind !== 'opaque',
  );
  const named = [...new Map([first ?? [], states.slice(-1), also].flat().map((state) => [state.id, state])).values()];
  const [one] = named;
  if (!one || named.length === 1) return one && asMerge(context, one);
  return merged(context, named, Math.max(budget, roomFor(states.at(-1) ?? one)), false);
}

/** Stores a merge, so that the receipts in its text can be followed. */
export function keepMerge({ store }: Context, state: StateRecord): void {
  store.write(() => insertRecord(store, state, null, derive(state)));
}

function roomFor(newest: StateRecord): number {
  return Math.max(MERGE_BUDGET, 2 * tokensOf(newest.text));
}
