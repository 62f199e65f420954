import type { Context } from '../../context/context.js';
import { UsageError } from '../../core/errors.js';
import { recordId } from '../../core/ids.js';
import type { MergeInfo, StateRecord } from '../../core/records.js';
import { textState } from '../../core/state.js';
import { positionIn } from '../../store/positions.js';
import { recordById } from '../../store/records.js';
import type { Thread } from '../../store/threads.js';
import { ownStates } from '../../threads/breaks.js';
import { requireThread } from '../../threads/names.js';
import { isForeign } from '../origin.js';
import { keepMerge, memoryOf, MERGE_BUDGET, merged } from '../thread-memory.js';

/** Who is who in a clone. Both states are merges. */
export interface Cast {
  /** The thread that the clone goes on as, and its state if it has one. */
  own?: { thread: Thread; state: StateRecord | undefined };
  /** What other agents knew. */
  guest?: StateRecord;
}

/** Splits a merge into the receiver's own memory and the others'. `source` holds all of the merge, if a thread does. */
export function castOf(
  context: Context,
  state: StateRecord,
  source: Thread | undefined,
  receiver: Thread | undefined,
): Cast {
  if (!receiver) return source && source.kind !== 'bundle' ? { own: { thread: source, state } } : { guest: state };
  const { store } = context;
  const { sources, budget } = state.merge as MergeInfo;
  const statesIn = (ids: string[]): StateRecord[] =>
    ids.flatMap((id) => (recordById(store, id)?.record as StateRecord | undefined) ?? []);
  const own = sources.filter((id) => positionIn(store, receiver, id) >= 0 && !isForeign(store, id, receiver));
  if (own.length === sources.length && own.length > 0) return { own: { thread: receiver, state } };
  const others = statesIn(sources.filter((id) => !own.includes(id)));
  const guest = own.length > 0 && others.length > 0 ? merged(context, others, budget || MERGE_BUDGET, true) : state;
  const mine = { thread: receiver, state: memoryOf(context, receiver, statesIn(own)) };
  return { guest: without(guest, heldBy(context, mine)), own: mine };
}

/** The thread that `--as` names. */
export function requireReceiver({ store }: Context, name: string): Thread {
  const thread = requireThread(store, name);
  if (thread.kind !== 'bundle') return thread;
  throw new UsageError(`--as names the receiver's own thread, and ${name} is a bundle from another agent.`);
}

/** The ids of the states that a receiver's own memory accounts for. */
export function heldBy({ store }: Context, { thread, state }: NonNullable<Cast['own']>): Set<string> {
  const states = [...ownStates(store, thread).map((each) => each.state), ...(state ? [state] : [])];
  return new Set(states.flatMap(({ id, merge, made }) => [id, ...(merge?.sources ?? []), ...(made?.sources ?? [])]));
}

/** A guest less what the receiver holds. An encrypted item must not be given twice, nor its own called another's. */
function without(guest: StateRecord, held: Set<string>): StateRecord | undefined {
  const merge = guest.merge as MergeInfo;
  if (held.has(guest.id) || (!merge.received && merge.sources.every((id) => held.has(id)))) return undefined;
  const parts = merge.parts.filter(({ kind, id }) => kind === 'text' || !held.has(id));
  if (parts.length === merge.parts.length) return guest;
  const id = recordId('guest', guest.id, ...parts.map((part) => part.id));
  return { ...guest, id, copy: undefined, merge: { ...merge, parts } };
}

/** The one state that stands for all that a clone was given, the receiver's own parts last. */
export function stateOfCast(context: Context, { own, guest }: Cast): StateRecord {
  const states = [guest, own?.state].filter((state) => state !== undefined);
  const [first, last] = states as [StateRecord, StateRecord?];
  if (!last) return first;
  for (const state of states) keepMerge(context, state);
  const [theirs, mine] = [first.merge as MergeInfo, last.merge as MergeInfo];
  const merge = {
    leaves: [...new Set([...theirs.leaves, ...mine.leaves])],
    sources: [...theirs.sources.filter((id) => !mine.sources.includes(id)), ...mine.sources],
    parts: [...theirs.parts, ...mine.parts],
    budget: theirs.budget + mine.budget,
    restored: theirs.restored + mine.restored,
    omitted: [...theirs.omitted, ...mine.omitted],
    received: theirs.received ?? mine.received,
  };
  const text = [first.text, last.text].filter(Boolean).join('\n');
  return { ...textState(text), kind: 'merged', id: recordId('cast', first.id, last.id), at: last.at, merge };
}
