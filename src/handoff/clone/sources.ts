import type { Context } from '../../context/context.js';
import { UsageError } from '../../core/errors.js';
import { recordId } from '../../core/ids.js';
import type { MergeInfo, StateRecord } from '../../core/records.js';
import { textState } from '../../core/state.js';
import type { Host } from '../../hosts/host.js';
import { findHost } from '../../hosts/index.js';
import { findPosition } from '../../store/positions.js';
import { recordById } from '../../store/records.js';
import type { Thread } from '../../store/threads.js';
import { listMemoryStates } from '../../threads/breaks.js';
import { requireThread } from '../../threads/names.js';
import { createMerge, MERGE_BUDGET, mergeThreadStates, saveMerge } from '../create-merge.js';
import { isForeign } from '../origin.js';
import type { CloneOptions } from '../types.js';

/** The thread whose identity a clone's agent takes on, and that thread's state if it has one. */
export interface ContinuedThread {
  thread: Thread;
  state: StateRecord | undefined;
}

/** What a clone is made from: the thread that it continues, other agents' memory, or both. Both states are merges. */
export interface CloneSources {
  continued?: ContinuedThread;
  /** The state of other agents, which the clone's agent gets as background. */
  foreign?: StateRecord;
}

/**
 * Decides which parts of a merge the clone's agent remembers as its own, and which are foreign. `source` is the thread that
 * holds all the merged states, if one does. `receiverName` is the value of `--as`.
 */
export function splitCloneSources(
  context: Context,
  state: StateRecord,
  source: Thread | undefined,
  receiverName: string | undefined,
): CloneSources {
  if (receiverName === undefined)
    return source && source.kind !== 'bundle' ? { continued: { thread: source, state } } : { foreign: state };
  const receiver = requireReceiver(context, receiverName);
  const { store } = context;
  const { sources, budget } = state.merge as MergeInfo;
  const readStates = (ids: string[]): StateRecord[] =>
    ids.flatMap((id) => (recordById(store, id)?.record as StateRecord | undefined) ?? []);
  const ownIds = sources.filter((id) => findPosition(store, receiver, id) >= 0 && !isForeign(store, id, receiver));
  if (ownIds.length === sources.length && ownIds.length > 0) return { continued: { thread: receiver, state } };
  const others = readStates(sources.filter((id) => !ownIds.includes(id)));
  const isMixed = ownIds.length > 0 && others.length > 0;
  const foreign = isMixed ? createMerge(context, others, budget || MERGE_BUDGET, true) : state;
  const continued = { thread: receiver, state: mergeThreadStates(context, receiver, readStates(ownIds)) };
  return { foreign: dropKnownStates(foreign, listKnownStates(context, continued)), continued };
}

/** The host that `--to` names, or else the host of the continued thread. */
export function chooseCloneHost({ continued }: CloneSources, { to }: CloneOptions): Host | undefined {
  return findHost(to ?? continued?.thread.host ?? '');
}

/** The thread that `--as` names. */
export function requireReceiver({ store }: Context, name: string): Thread {
  const thread = requireThread(store, name);
  if (thread.kind !== 'bundle') return thread;
  throw new UsageError(`--as names the receiver's own thread, and ${name} is a bundle from another agent.`);
}

/** The ids of the states that a receiver already has, directly or as sources of its merges. */
export function listKnownStates({ store }: Context, { thread, state }: ContinuedThread): Set<string> {
  const states = [...listMemoryStates(store, thread).map((each) => each.state), ...(state ? [state] : [])];
  return new Set(states.flatMap(({ id, merge, made }) => [id, ...(merge?.sources ?? []), ...(made?.sources ?? [])]));
}

/** Drops the foreign states that the receiver already has, since Codex does not remove duplicates. */
function dropKnownStates(foreign: StateRecord, known: Set<string>): StateRecord | undefined {
  const merge = foreign.merge as MergeInfo;
  if (known.has(foreign.id) || (!merge.received && merge.sources.every((id) => known.has(id)))) return undefined;
  const parts = merge.parts.filter(({ kind, id }) => kind === 'text' || !known.has(id));
  if (parts.length === merge.parts.length) return foreign;
  // Stored ids are derived from the words 'guest' and, below, 'cast', so they must not change.
  const id = recordId('guest', foreign.id, ...parts.map((part) => part.id));
  return { ...foreign, id, copy: undefined, merge: { ...merge, parts } };
}

/** Joins the foreign and the continued state into the one that the clone records. The foreign parts come first. */
export function joinSourceStates(context: Context, { continued, foreign }: CloneSources): StateRecord {
  const states = [foreign, continued?.state].filter((state) => state !== undefined);
  const [first, last] = states as [StateRecord, StateRecord?];
  if (!last) return first;
  for (const state of states) saveMerge(context, state);
  const [foreignMerge, ownMerge] = [first.merge as MergeInfo, last.merge as MergeInfo];
  const merge = {
    leaves: [...new Set([...foreignMerge.leaves, ...ownMerge.leaves])],
    sources: [...foreignMerge.sources.filter((id) => !ownMerge.sources.includes(id)), ...ownMerge.sources],
    parts: [...foreignMerge.parts, ...ownMerge.parts],
    budget: foreignMerge.budget + ownMerge.budget,
    restored: foreignMerge.restored + ownMerge.restored,
    omitted: [...foreignMerge.omitted, ...ownMerge.omitted],
    received: foreignMerge.received ?? ownMerge.received,
  };
  const text = [first.text, last.text].filter(Boolean).join('\n');
  return { ...textState(text), kind: 'merged', id: recordId('cast', first.id, last.id), at: last.at, merge };
}
