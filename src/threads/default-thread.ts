import type { Context } from '../context/context.js';
import { MemoryctlError, UsageError } from '../core/errors.js';
import { threadName } from '../core/ids.js';
import { listCallerIds } from '../hosts/runtimes.js';
import type { Store } from '../store/store.js';
import { threadKeysWithId } from '../store/thread-keys.js';
import { threadByKey, listStoredThreads, type Thread } from '../store/threads.js';
import { candidateList, requireThread, readThreadTitle } from './names.js';

/** The thread of the agent that runs this command. When agents are nested, the innermost wrote last. */
export function callerThread({ store, env }: Context): Thread | undefined {
  const ids = listCallerIds(env);
  const [key] = ids.length > 0 ? threadKeysWithId(store, ids) : [];
  return key === undefined ? undefined : threadByKey(store, key);
}

/** The named thread, else the calling agent's. */
export function findChosenThread(context: Context, name: string | undefined): Thread | undefined {
  return name === undefined ? callerThread(context) : requireThread(context.store, name);
}

/** The candidates when no thread is named, most recent first. Automated threads, then bundles, are the last resorts. */
export function defaultThreads({ store, workspace }: Context): Thread[] {
  const threads = listStoredThreads(store, workspace).filter((thread) => thread.parent === null && !thread.unused);
  const native = threads.filter((thread) => thread.kind !== 'bundle');
  const interactive = native.filter((thread) => !thread.automated);
  return [interactive, native].find((each) => each.length > 0) ?? threads;
}

/** The named thread, else the calling agent's, else the workspace's most recent. */
export function threadToRead(context: Context, name: string | undefined): Thread {
  const chosen = findChosenThread(context, name);
  if (chosen) return chosen;
  const threads = defaultThreads(context);
  if (threads.length > 0) return mostRecent(context, threads);
  const runs = listStoredThreads(context.store, context.workspace).find((thread) => thread.kind === 'run');
  if (runs) return runs;
  throw noThreadsError(context);
}

/** The named thread, else the calling agent's, else the workspace's only one. A command that writes does not guess. */
export function threadToWrite(
  context: Context,
  name: string | undefined,
  isEligible: (thread: Thread) => boolean = () => true,
): Thread {
  const chosen = findChosenThread(context, name);
  if (chosen) return chosen;
  const all = defaultThreads(context);
  const threads = all.some(isEligible) ? all.filter(isEligible) : all.slice(0, 1);
  if (threads.length > 1) throw ambiguousThreadError(context.store, 'been used in this workspace', threads);
  if (threads[0]) return threads[0];
  throw noThreadsError(context);
}

export function mostRecent(context: Context, threads: Thread[]): Thread {
  const thread = threads[0] as Thread;
  if (threads.length > 1) {
    context.warn(
      `Using ${threadName(thread)} "${readThreadTitle(context.store, thread)}", the most recent of ${threads.length}. Choose another with --thread.`,
    );
  }
  return thread;
}

export function noThreadsError({ cwd }: Context): MemoryctlError {
  return new MemoryctlError(
    `No thread belongs to ${cwd}. See the others with: memoryctl threads --all, and name one with --thread.`,
  );
}

export function ambiguousThreadError(store: Store, what: string, threads: Thread[]): UsageError {
  return new UsageError(
    `${threads.length} threads have ${what}. Choose one with --thread:${candidateList(store, threads)}`,
  );
}
