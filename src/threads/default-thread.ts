import fs from 'node:fs';
import type { Context } from '../context/context.js';
import { MemoryctlError, UsageError } from '../core/errors.js';
import { stripControls } from '../core/frame.js';
import { threadName } from '../core/ids.js';
import { LINK_ADVICE } from '../core/labels.js';
import { listCallerIds } from '../hosts/runtimes.js';
import { findThreadPlace, listCheckouts } from '../projects/checkouts.js';
import type { Store } from '../store/store.js';
import { threadKeysWithId } from '../store/thread-keys.js';
import { threadByKey, listStoredThreads, type Thread } from '../store/threads.js';
import { candidateList, requireThread, readThreadTitle } from './names.js';
import { makeRelator } from './relation.js';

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

/** Of these threads, this worktree's; if it has none, those of its branch; else all. */
export function keepNearest(context: Context, threads: Thread[]): Thread[] {
  const relate = makeRelator(context);
  const groups = ['worktree', 'branch'].map((relation) => threads.filter((thread) => relate(thread) === relation));
  return groups.find((group) => group.length > 0) ?? threads;
}

/** The named thread, else the calling agent's, else this worktree's most recent. */
export function threadToRead(context: Context, name: string | undefined): Thread {
  const chosen = findChosenThread(context, name);
  if (chosen) return chosen;
  const threads = listOwnCandidates(context);
  if (threads.length > 0) return mostRecent(context, threads);
  const runs = listStoredThreads(context.store, context.workspace).find((thread) => thread.kind === 'run');
  if (runs) return runs;
  throw noThreadsError(context);
}

/** The named thread, else the calling agent's, else this worktree's only one. A command that writes does not guess. */
export function threadToWrite(
  context: Context,
  name: string | undefined,
  isEligible: (thread: Thread) => boolean = () => true,
): Thread {
  const chosen = findChosenThread(context, name);
  if (chosen) return chosen;
  const all = listOwnCandidates(context);
  const threads = all.some(isEligible) ? all.filter(isEligible) : all.slice(0, 1);
  if (threads.length > 1) throw ambiguousThreadError(context.store, 'been used here', threads);
  if (threads.length > 0) return mostRecent(context, threads);
  throw noThreadsError(context);
}

/** The nearest candidates, without those that work on another branch in another worktree which is still there. */
function listOwnCandidates(context: Context): Thread[] {
  const nearest = keepNearest(context, defaultThreads(context));
  if (!nearest[0] || makeRelator(context)(nearest[0]) !== 'elsewhere') return nearest;
  const checkouts = listCheckouts(context);
  const isOtherWorktree = ({ cwd }: Thread): boolean => {
    const place = findThreadPlace(checkouts, cwd ?? '');
    return place?.owner?.workspace === context.workspace && fs.existsSync(place.folder);
  };
  const left = nearest.filter((thread) => !isOtherWorktree(thread));
  if (left.length > 0) return left;
  throw new MemoryctlError(
    `No thread was started in this worktree or on its branch. Choose another's with --thread:${candidateList(context.store, nearest)}`,
  );
}

/** The first of these threads. It is named if there was a choice, or if it is not this worktree's. */
export function mostRecent(context: Context, threads: Thread[]): Thread {
  const thread = threads[0] as Thread;
  const branch = thread.branch === null ? '' : ` on ${thread.branch}`;
  const remarks = [
    makeRelator(context)(thread) !== 'worktree' && stripControls(`which ran in ${thread.cwd}${branch}`),
    threads.length > 1 && `the most recent of ${threads.length}`,
  ].filter(Boolean);
  if (remarks.length > 0) {
    context.warn(
      `Using ${threadName(thread)} "${readThreadTitle(context.store, thread)}", ${remarks.join(', ')}. Choose another with --thread.`,
    );
  }
  return thread;
}

export function noThreadsError({ cwd }: Context): MemoryctlError {
  return new MemoryctlError(
    `No thread belongs to ${cwd}. See the others with: memoryctl threads --all, and name one with --thread. ${LINK_ADVICE}`,
  );
}

export function ambiguousThreadError(store: Store, what: string, threads: Thread[]): UsageError {
  return new UsageError(
    `${threads.length} threads have ${what}. Choose one with --thread:${candidateList(store, threads)}`,
  );
}
