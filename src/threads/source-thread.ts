import type { Context } from '../context/context.js';
import { obj, tryParse, type Json } from '../core/json.js';
import type { StateRecord } from '../core/records.js';
import { setSetting, setting } from '../store/settings.js';
import type { Store } from '../store/store.js';
import { findThread, type Thread } from '../store/threads.js';
import { ambiguousThreadError, callerThread } from './default-thread.js';
import { requireThread } from './names.js';
import { listThreadsWithRecord, type Selected } from './selectors.js';

/** The setting that maps recent merges to their threads. The ref cannot tell, since forks give the same merge. */
export const MERGE_THREADS = 'merge threads';
const MERGES_REMEMBERED = 100;

/**
 * Finds the thread that holds all of a merge's sources, or the clone that was given them. Forks share states, so the
 * thread that the user named is preferred.
 */
export function findSourceThread(
  context: Context,
  state: StateRecord,
  selected: Selected[],
  name: string | undefined,
  mustBeUnique: boolean,
): Thread | undefined {
  const { store } = context;
  const holders = (state.merge?.sources ?? []).map((id) => listThreadsWithRecord(store, id));
  const [first = []] = holders;
  const holdingAll = first.filter(({ key }) => holders.every((each) => each.some((thread) => thread.key === key)));
  const newestFirst = selected.toSorted(
    (a, b) => (b.state.at ?? 0) - (a.state.at ?? 0) || (a.thread?.key ?? 0) - (b.thread?.key ?? 0),
  );
  const preferred = [
    name === undefined ? undefined : requireThread(store, name),
    ...newestFirst.map((each) => each.thread),
    callerThread(context),
  ];
  const chosen = preferred.find((thread) => holdingAll.some(({ key }) => key === thread?.key));
  if (chosen) return chosen;
  const given = findNamedClone(selected) ?? rememberedSource(store, state, selected);
  if (given) return given;
  const candidates = holdingAll.filter(
    (thread) => !thread.unused && thread.parent === null && thread.kind !== 'bundle',
  );
  if (candidates.length > 1 && mustBeUnique) throw ambiguousThreadError(store, 'these states', candidates);
  return candidates[0] ?? holdingAll[0];
}

/** Lets a later command that has only the merge's ref go on with the same thread. */
export function rememberSource({ store }: Context, state: StateRecord, thread: Thread): void {
  store.write(() => {
    const others = Object.entries(mergeThreads(store)).filter(([id]) => id !== state.id);
    const latest = [...others, [state.id, [thread.host, thread.id]]].slice(-MERGES_REMEMBERED);
    setSetting(store, MERGE_THREADS, JSON.stringify(Object.fromEntries(latest)));
  });
}

/** Adds a backup's `MERGE_THREADS`. The store's entries win. Call inside a transaction. */
export function adoptSources(store: Store, saved: string | undefined): void {
  const all = Object.entries({ ...obj(tryParse(saved)), ...mergeThreads(store) });
  if (all.length > 0) setSetting(store, MERGE_THREADS, JSON.stringify(Object.fromEntries(all)));
}

function rememberedSource(store: Store, state: StateRecord, selected: Selected[]): Thread | undefined {
  const key = selected.every(({ thread }) => !thread) && mergeThreads(store)[state.id];
  return Array.isArray(key) ? findThread(store, { host: String(key[0]), id: String(key[1]) }) : undefined;
}

function mergeThreads(store: Store): Json {
  return obj(tryParse(setting(store, MERGE_THREADS)));
}

/** The clone through which all the states were named. A clone does not hold the sources of its foreign parts. */
function findNamedClone(selected: Selected[]): Thread | undefined {
  const first = selected.find(({ thread }) => thread)?.thread;
  const belongsToIt = ({ state, thread }: Selected): boolean =>
    thread ? thread.key === first?.key : state.id === first?.cloneOf || state.made?.of?.thread.id === first?.id;
  return first?.cloneOf && selected.every(belongsToIt) ? first : undefined;
}
