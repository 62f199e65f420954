import { BUNDLE_HOST, type StateRecord } from '../../core/records.js';
import type { Thread } from '../../store/threads.js';
import type { Context } from '../context.js';
import { callerThread, defaultThreads, noThreads, requireThread } from '../naming.js';
import { ambiguous, holdersOf, type Selected } from '../resolve.js';

/** The thread that holds all the merge's sources. Forks share states, so the way they were named decides first. */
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
  const candidates = able.filter((thread) => !thread.unused && thread.parent === null && thread.host !== BUNDLE_HOST);
  if (candidates.length > 1 && strict) throw ambiguous(store, 'these states', candidates);
  return candidates[0] ?? able[0];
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
