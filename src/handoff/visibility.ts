import type { InjectedState, NoteRecord, StateRecord } from '../core/records.js';
import { formatStateLabel } from '../core/state.js';
import { findHost } from '../hosts/index.js';
import { readHistory, readNumberedStates, type NumberedState } from '../store/history.js';
import { findPosition } from '../store/positions.js';
import type { Store } from '../store/store.js';
import type { Thread } from '../store/threads.js';
import { isForeign } from './origin.js';

/**
 * `visible`: the model gets the state itself. `compacted`: it gets a later state that was made from this one, and may
 * have kept little of it. `dropped`: it gets nothing of it.
 */
export type Visibility = 'visible' | 'compacted' | 'dropped';

/**
 * One of a thread's states or of those injected into it, and what has become of it.
 * @internal
 */
export interface TracedState {
  state: StateRecord | InjectedState;
  position: number;
  /** Absent for an injected state. */
  placed?: NumberedState;
  /** When the state was made or injected. */
  at: number | null;
  /** A clone lists the opaque parts that it got from other threads like compactions, but they replace nothing. */
  isForeignPart?: boolean;
  visibility: Visibility;
  /** The state that it was compacted into, or at which it was dropped. */
  successor?: TracedState;
}

/**
 * Follows each state through the later compactions and clones, by the hosts' rules. Oldest first.
 * @internal
 */
export function traceStates(store: Store, thread: Thread): TracedState[] {
  const all = listStates(store, thread);
  const readsOpaque = findHost(thread.host)?.clones.readsOpaque ?? true;
  for (const [index, later] of all.entries()) {
    const state = later.placed?.state;
    if (!state || later.isForeignPart) continue;
    const keptFrom = findPosition(store, thread, state.keptFrom);
    for (const earlier of all.slice(0, index)) {
      const visibility = state.merge
        ? afterClone(earlier, state, readsOpaque)
        : afterCompaction(earlier, state, keptFrom, readsOpaque);
      if (visibility) Object.assign(earlier, { visibility, successor: visibility === 'visible' ? undefined : later });
    }
  }
  // What went into a dropped state was dropped with it.
  for (const each of all.toReversed()) {
    if (each.visibility === 'compacted' && each.successor?.visibility === 'dropped')
      Object.assign(each, { visibility: 'dropped', successor: each.successor.successor });
  }
  return all;
}

/** @internal */
export function labelSuccessor({ successor }: TracedState): string | null {
  return successor?.placed ? formatStateLabel(successor.placed) : null;
}

function listStates(store: Store, thread: Thread): TracedState[] {
  const numbered = readNumberedStates(store, thread.key);
  const own = numbered.map((placed): TracedState => {
    const { state, position } = placed;
    const isPart = numbered.some((each) => hasOpaquePart(each.state.merge, state.id));
    const isForeignPart = isPart && isForeign(store, state.id, thread);
    return { state, position, placed, at: state.at, isForeignPart, visibility: 'visible' };
  });
  const injected = readHistory<NoteRecord>(store, thread.key, { tags: ['injected'] }).flatMap(({ record, position }) =>
    (record.states ?? []).map((state): TracedState => ({ state, position, at: record.at, visibility: 'visible' })),
  );
  return [...own, ...injected].sort((a, b) => a.position - b.position);
}

/** What a compaction does to an earlier state. Undefined if nothing. `keptFrom` is where the kept turns start, or -1. */
function afterCompaction(
  earlier: TracedState,
  state: StateRecord,
  keptFrom: number,
  readsOpaque: boolean,
): Visibility | undefined {
  if (state.made?.sources.includes(earlier.state.id)) return 'compacted';
  // A state whose content is missing says nothing of what was kept, so the next one decides.
  const holder =
    earlier.visibility === 'compacted' && earlier.successor?.state.kind === 'unreadable' ? earlier.successor : earlier;
  if (holder.visibility !== 'visible') return undefined;
  if (state.emptied) return 'dropped';
  const isKept = earlier.placed ? state.covers === 'tail' : keptFrom >= 0 && earlier.position > keptFrom;
  if (isKept) return undefined;
  // A summary in plain text keeps nothing of an encrypted item. A host that cannot read one was given text instead.
  return state.kind === 'text' && readsOpaque && isOnlyOpaque(earlier) ? 'dropped' : 'compacted';
}

/** What the merge that a clone was given does to an earlier state. Undefined if nothing. */
function afterClone(earlier: TracedState, { merge }: StateRecord, readsOpaque: boolean): Visibility | undefined {
  const { id, kind } = earlier.state;
  if (earlier.placed && readsOpaque && hasOpaquePart(merge, id)) return 'visible';
  if (kind !== 'opaque' && merge?.sources.includes(id)) return 'compacted';
  const sources = earlier.placed?.state.merge?.sources ?? [];
  if (sources.length > 0 && sources.every((each) => merge?.sources.includes(each))) return 'compacted';
  return earlier.visibility === 'visible' ? 'dropped' : undefined;
}

function hasOpaquePart(merge: StateRecord['merge'], id: string): boolean {
  return merge?.parts.some((part) => part.kind === 'opaque' && part.id === id) ?? false;
}

function isOnlyOpaque({ state, placed }: TracedState): boolean {
  const parts = placed?.state.merge?.parts ?? [];
  return parts.length > 0 ? parts.every((part) => part.kind === 'opaque') : state.kind === 'opaque';
}
