import type { Context } from '../context/context.js';
import { MemoryctlError } from '../core/errors.js';
import { threadName } from '../core/ids.js';
import { callerIds } from '../hosts/runtimes.js';
import { threadKeysWithId } from '../store/thread-keys.js';
import { threadByKey, threadsIn, type Thread } from '../store/threads.js';
import { requireThread, titleOf } from './names.js';

/** The thread of the agent that runs this command. When agents are nested, the innermost wrote last. */
export function callerThread({ store, env }: Context): Thread | undefined {
  const ids = callerIds(env);
  const [key] = ids.length > 0 ? threadKeysWithId(store, ids) : [];
  return key === undefined ? undefined : threadByKey(store, key);
}

/**
 * The workspace's threads that may stand in when none is named, most recent first. A program's one-prompt
 * run, such as a plugin's, and then a bundle, are the last resorts.
 */
export function defaultThreads({ store, workspace }: Context): Thread[] {
  const threads = threadsIn(store, workspace).filter((thread) => thread.parent === null && !thread.unused);
  const own = threads.filter((thread) => thread.kind !== 'bundle');
  const typed = own.filter((thread) => !thread.automated);
  return [typed, own].find((each) => each.length > 0) ?? threads;
}

/** The named thread, else the calling agent's, else the workspace's most recent. */
export function threadToRead(context: Context, name: string | undefined): Thread {
  if (name !== undefined) return requireThread(context.store, name);
  const caller = callerThread(context);
  if (caller) return caller;
  const threads = defaultThreads(context);
  if (threads.length > 0) return mostRecent(context, threads);
  const runs = threadsIn(context.store, context.workspace).find((thread) => thread.kind === 'run');
  if (runs) return runs;
  throw noThreads(context);
}

export function mostRecent(context: Context, threads: Thread[]): Thread {
  const thread = threads[0] as Thread;
  if (threads.length > 1) {
    context.warn(
      `Using ${threadName(thread)} "${titleOf(context.store, thread)}", the most recent of ${threads.length}. Choose another with --thread.`,
    );
  }
  return thread;
}

export function noThreads({ cwd }: Context): MemoryctlError {
  return new MemoryctlError(
    `No thread belongs to ${cwd}. See the others with: memoryctl threads --all, and name one with --thread.`,
  );
}
