import type { Context } from '../context/context.js';
import { obj, tryParse, type Json } from '../core/json.js';
import type { StateRecord } from '../core/records.js';
import { setSetting, setting } from '../store/settings.js';
import type { Store } from '../store/store.js';
import { findThread, type Thread } from '../store/threads.js';
import { callerThread, defaultThreads, noThreads } from './default-thread.js';
import { requireThread } from './names.js';
import { ambiguous, holdersOf, type Selected } from './selectors.js';

/** For the latest merges, the thread that each was made for. Its forks give a merge with the same ref. */
export const MERGE_THREADS = 'merge threads';
const MERGES_REMEMBERED = 100;

/**
 * The thread that holds all the merge's sources, or the clone that was given them. Forks share states, so the way they
 * were named decides first.
 */
export function sourceThread(
  context: Context,
  state: StateRecord,
  selected: Selected[],
  name: string | undefined,
  strict: boolean,
): Thread | undefined {
  const { store } = context;
  const holders = (state.merge?.sources ?? []).map((id) => holdersOf(store, id));
  const [first = []] = holders;
  const able = first.filter(({ key }) => holders.every((each) => each.some((thread) => thread.key === key)));
  const newestFirst = selected.toSorted(
    (a, b) => (b.state.at ?? 0) - (a.state.at ?? 0) || (a.thread?.key ?? 0) - (b.thread?.key ?? 0),
  );
  const preferred = [
    name === undefined ? undefined : requireThread(store, name),
    ...newestFirst.map((each) => each.thread),
    callerThread(context),
  ];
  const chosen = preferred.find((thread) => able.some(({ key }) => key === thread?.key));
  if (chosen) return chosen;
  const given = cloneGiven(selected) ?? rememberedSource(store, state, selected);
  if (given) return given;
  const candidates = able.filter((thread) => !thread.unused && thread.parent === null && thread.kind !== 'bundle');
  if (candidates.length > 1 && strict) throw ambiguous(store, 'these states', candidates);
  return candidates[0] ?? able[0];
}

/** Lets a later command that has only the merge's ref go on with the same thread. */
export function rememberSource({ store }: Context, state: StateRecord, thread: Thread): void {
  store.write(() => {
    const others = Object.entries(mergeThreads(store)).filter(([id]) => id !== state.id);
    const latest = [...others, [state.id, [thread.host, thread.id]]].slice(-MERGES_REMEMBERED);
    setSetting(store, MERGE_THREADS, JSON.stringify(Object.fromEntries(latest)));
  });
}

/** Adds what a backup remembered under `MERGE_THREADS`. The store's own word stands. Call inside a transaction. */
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

/** The clone through which all the states were named. It does not hold the sources of what others gave it. */
function cloneGiven(selected: Selected[]): Thread | undefined {
  const first = selected.find(({ thread }) => thread)?.thread;
  const isIts = ({ state, thread }: Selected): boolean =>
    thread ? thread.key === first?.key : state.id === first?.cloneOf || state.made?.of?.thread.id === first?.id;
  return first?.cloneOf && selected.every(isIts) ? first : undefined;
}

/** The named thread, else the calling agent's, else the workspace's only one. A command that writes does not guess. */
export function threadToWrite(
  context: Context,
  name: string | undefined,
  able: (thread: Thread) => boolean = () => true,
): Thread {
  const chosen = name === undefined ? callerThread(context) : requireThread(context.store, name);
  if (chosen) return chosen;
  const all = defaultThreads(context);
  const threads = all.some(able) ? all.filter(able) : all.slice(0, 1);
  if (threads.length > 1) throw ambiguous(context.store, 'been used in this workspace', threads);
  if (threads[0]) return threads[0];
  throw noThreads(context);
}
