import type { Context } from '../context/context.js';
import type { StateRecord } from '../core/records.js';
import { countTokens } from '../core/tokens.js';
import { containsOpaque } from '../merge/lineage.js';
import { mergeStates } from '../merge/merge.js';
import { derive } from '../search/indexing/searchable.js';
import { insertRecord } from '../store/records.js';
import type { Thread } from '../store/threads.js';
import { listMemoryStates } from '../threads/breaks.js';
import { readTimelines } from '../threads/selectors.js';

export const MERGE_BUDGET = 8000;

/** Merges the named states and, unless `only`, those between them in their threads. It stores nothing. */
export function createMerge(context: Context, named: StateRecord[], budget: number, only: boolean): StateRecord {
  const timelines = readTimelines(context.store, named);
  const { state, warnings } = mergeStates(named, timelines, { budget, only });
  for (const warning of warnings) context.warn(warning);
  return state;
}

/** Wraps a single state as a merge with nothing left out, since clones and bundles are built from merges. */
export function asMerge(context: Context, state: StateRecord): StateRecord {
  return state.merge ? state : createMerge(context, [state], budgetToFit(state), true);
}

/**
 * Merges a thread's states and those in `also`: every summary, and every opaque state that no later one includes. That
 * restores whatever its compactions lost. Undefined for a thread that was never compacted.
 */
export function mergeThreadStates(
  context: Context,
  thread: Thread,
  also: StateRecord[] = [],
  budget = 0,
): StateRecord | undefined {
  const all = listMemoryStates(context.store, thread).map(({ state }) => state);
  const states = all.filter((state) => state.kind !== 'unreadable');
  // A state from a bundle is always included: this thread has no turns from which to describe it.
  const first = states.find(
    (state) => !containsOpaque(state) || state.merge?.received || all[all.indexOf(state) + 1]?.kind !== 'opaque',
  );
  const named = [...new Map([first ?? [], states.slice(-1), also].flat().map((state) => [state.id, state])).values()];
  const [one] = named;
  if (!one || named.length === 1) return one && asMerge(context, one);
  return createMerge(context, named, Math.max(budget, budgetToFit(states.at(-1) ?? one)), false);
}

/** Stores a merge, so that `show --omitted` can list what it left out. */
export function saveMerge({ store }: Context, state: StateRecord): void {
  store.write(() => insertRecord(store, state, null, derive(state)));
}

/** A budget large enough that the newest state is not cut. */
function budgetToFit(newest: StateRecord): number {
  return Math.max(MERGE_BUDGET, 2 * countTokens(newest.text));
}
