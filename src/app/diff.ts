import { describeSpan } from '../briefing/turn-list.js';
import type { Context } from '../context/context.js';
import { UsageError } from '../core/errors.js';
import { sanitize } from '../core/frame.js';
import { formatRef } from '../core/ids.js';
import type { ThreadOption } from '../core/options.js';
import type { PlacedState, StateKind, StateRecord } from '../core/records.js';
import { formatStateLabel } from '../core/state.js';
import { sync } from '../import/sync.js';
import { findBreaks } from '../merge/breaks.js';
import { diffStates, type DiffItem } from '../merge/diff.js';
import { orderStates } from '../merge/order.js';
import { readNumberedStates, type NumberedState } from '../store/history.js';
import type { Store } from '../store/store.js';
import type { Thread } from '../store/threads.js';
import { stateInfo } from '../threads/log-entries.js';
import { formatThreadHandle } from '../threads/names.js';
import {
  listThreadsWithRecord,
  formatSelector,
  selectStates,
  readTimelines,
  type Selected,
} from '../threads/selectors.js';
import type { StateInfo } from '../threads/types.js';

/** A state, and where it stands if it is in a thread. */
interface Side {
  placed: PlacedState;
  thread?: Thread;
}

type TurnsBetween = Pick<Diff, 'lineage' | 'digest'> & { lost: boolean };

export interface DiffItemInfo {
  text: string;
  kind: string;
}

export interface Diff {
  /** Refs. */
  older: string;
  newer: string;
  states: [older: StateInfo, newer: StateInfo];
  /** `windows` when a side cannot be read; the three lists are then null. */
  basis: 'text' | 'windows';
  dropped: DiffItemInfo[] | null;
  added: DiffItemInfo[] | null;
  changed: { before: string; after: string }[] | null;
  kept: number | null;
  /** For `windows`: the states from the older to the newer, and what happened between them. */
  lineage?: { label: string; kind: StateKind }[];
  digest?: string;
  /** The merge that brings back what was lost, if anything was. */
  repair: string | null;
}

const DIGEST_BYTES = 6000;

/** Compares two states, or the two ends of a range. Time decides which is the older. */
export function diff(context: Context, selectors: string[], options: ThreadOption): Diff {
  sync(context, { threads: [options.thread], selectors });
  const groups = selectStates(context, selectors, { thread: options.thread, writing: false });
  const { store } = context;
  const chosen = groups.flatMap((group) => (group.length > 1 ? [group[0], group.at(-1)] : group)) as Selected[];
  if (chosen.length !== 2)
    throw new UsageError(`diff compares two states, but "${selectors.join(' ')}" names ${groups.flat().length}.`);
  const states = chosen.map(({ state }) => state);
  const [first] = orderStates(states, readTimelines(store, states));
  if (first?.id !== chosen[0]?.state.id) chosen.reverse();
  const [older, newer] = chosen.map((each) => locateSide(store, each)) as [Side, Side];
  const repair = suggestRepair(store, older, newer);
  const common = {
    older: formatRef(older.placed.state),
    newer: formatRef(newer.placed.state),
    states: [stateInfo(older.placed, older.thread), stateInfo(newer.placed, newer.thread)] as Diff['states'],
  };
  if (!states.every(isReadable)) {
    const { lost, ...between } = describeTurnsBetween(store, older, newer);
    const noLists = { dropped: null, added: null, changed: null, kept: null };
    return { ...common, basis: 'windows', ...noLists, ...between, repair: lost ? repair : null };
  }
  const { dropped, added, changed, kept } = diffStates(older.placed.state, newer.placed.state);
  return {
    ...common,
    basis: 'text',
    dropped: dropped.map(itemInfo),
    added: added.map(itemInfo),
    changed: changed.map(({ before, after }) => ({ before: sanitize(before), after: sanitize(after) })),
    kept,
    repair: dropped.length > 0 ? repair : null,
  };
}

/** Merges through the thread's newest state, since stopping at the newer side would lose what came after it. */
function suggestRepair(store: Store, older: Side, newer: Side): string {
  const newest = newer.thread && readNumberedStates(store, newer.thread.key).at(-1);
  const sides = [older, { ...newer, placed: newest ?? newer.placed }];
  return `memoryctl merge ${sides.map(({ placed, thread }) => formatSelector(thread ? formatThreadHandle(store, thread) : '', placed)).join(' ')}`;
}

function isReadable({ kind, merge }: StateRecord): boolean {
  return kind === 'text' || (merge?.parts.every((part) => part.kind === 'text') ?? false);
}

function itemInfo({ text, kind }: DiffItem): DiffItemInfo {
  return { text: sanitize(text), kind };
}

function locateSide(store: Store, { state, thread = listThreadsWithRecord(store, state.id)[0] }: Selected): Side {
  const placed = thread && readNumberedStates(store, thread.key).find((each) => each.state.id === state.id);
  return { placed: placed ?? { state, number: null }, thread };
}

/** The newer side's thread, from the older state on; or, if it lacks that one, from the last state that both share. */
function describeTurnsBetween(store: Store, older: Side, newer: Side): TurnsBetween {
  const through = ({ thread, placed }: Side): NumberedState[] => {
    const states = thread ? readNumberedStates(store, thread.key) : [];
    return states.slice(0, states.findIndex((each) => each.state.id === placed.state.id) + 1);
  };
  const ancestors = new Set(through(older).map(({ state }) => state.id));
  const line = through(newer);
  const start = line.findLastIndex(({ state }) => ancestors.has(state.id));
  if (!newer.thread || start < 0) return { lineage: [], digest: '', lost: false };
  const path = line.slice(start);
  const span = { after: path[0]?.position, before: path.at(-1)?.position };
  return {
    lineage: path.map((placed) => ({ label: formatStateLabel(placed), kind: placed.state.kind })),
    digest: describeSpan(store, newer.thread, span, DIGEST_BYTES),
    lost: findBreaks(path).length > 0,
  };
}
