import { MemoryctlError, nearest, UsageError } from '../core/errors.js';
import { displayable } from '../core/frame.js';
import { shortThreadId, stateRef, threadName } from '../core/ids.js';
import { ago, iso } from '../core/time.js';
import { count, oneLine } from '../core/tokens.js';
import { quoteWord } from '../io/command-text.js';
import { callerIds } from '../hosts/runtimes.js';
import { forgottenCauses } from '../store/forgotten.js';
import { overviewsOf } from '../store/history.js';
import type { Store } from '../store/store.js';
import { threadKeysWithId } from '../store/thread-keys.js';
import { threadByKey, threadsIn, threadsLike, type Thread } from '../store/threads.js';
import type { Context } from './context.js';
import type { ThreadInfo } from './types.js';

const CANDIDATES_SHOWN = 8;

/** Codex's ids begin alike, so an id matches by either end. */
export function isNamedBy(id: string, name: string): boolean {
  return name !== '' && (id.startsWith(name) || id.endsWith(name));
}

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

export function requireThread(store: Store, name: string): Thread {
  const found = matching(store, name);
  if (found.length === 1) return found[0] as Thread;
  if (found.length > 1)
    throw new UsageError(
      `"${name}" fits ${found.length} threads. Give more of one's id:${candidateList(store, found, true)}`,
    );
  refuseIfForgotten(store, name);
  const close = nearest(name, threadsIn(store), ({ id }) => [id, id.slice(0, name.length), id.slice(-name.length)]);
  const hint =
    close.length > 0
      ? `The nearest (all: memoryctl threads --all):${candidateList(store, close)}`
      : 'Nothing has been imported: memoryctl import';
  throw new MemoryctlError(`No thread "${name}". ${hint}`);
}

/** The refs and threads that were named to `forget`, and that `name` fits. */
export function forgottenAs(store: Store, name: string): string[] {
  const causes = forgottenCauses(store);
  const fits = (cause: string): boolean =>
    cause.includes(':') ? isNamedBy(cause.replace(/^.*?:/, ''), name) : name.length > 2 && cause.startsWith(name);
  return causes.includes(name) ? [name] : causes.filter(fits);
}

export function refuseIfForgotten(store: Store, name: string): void {
  if (forgottenAs(store, name).length === 0) return;
  throw new MemoryctlError(
    `${name} was forgotten. To let imports bring it back: memoryctl forget --undo ${quoteWord(name)}`,
  );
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

/** The shortest usual way to name the thread in a command. */
export function handleOf(store: Store, thread: Thread): string {
  const names = [shortThreadId(thread.id), thread.id];
  const name = names.find((each) => matching(store, each).length === 1) ?? `${thread.host}:${thread.id}`;
  return /^[\w.:@/-]+$/.test(name) ? name : quoteWord(name);
}

export function candidateList(store: Store, threads: Thread[], wholeIds = false): string {
  const shown = threads.slice(0, CANDIDATES_SHOWN);
  const lines = threadInfos(store, shown).map(({ host, id, title, states, cloneOf }, at) => {
    const thread = shown[at] as Thread;
    const facts = [...(cloneOf ? ['clone'] : []), host, count(states, 'state'), ago(thread.activeAt, Date.now())];
    return `\n  ${wholeIds ? `${host}:${id}` : handleOf(store, thread)}  "${title}" (${facts.join(', ')})`;
  });
  return (
    lines.join('') + (threads.length > CANDIDATES_SHOWN ? `\n  and ${threads.length - CANDIDATES_SHOWN} more` : '')
  );
}

export function titleOf(store: Store, thread: Thread): string {
  return threadInfos(store, [thread])[0]?.title ?? '';
}

export function threadInfos(store: Store, threads: Thread[]): ThreadInfo[] {
  const keys = threads.map((thread) => thread.key);
  return overviewsOf(store, keys).map(([states, opening], at) => {
    const { id, host, cwd, title, activeAt, parent, cloneOf, branch, automated } = threads[at] as Thread;
    return {
      id,
      host,
      cwd,
      branch: branch && displayable(branch),
      automated: automated === 1,
      title: oneLine(displayable(title ?? opening?.replace(/^# (.*)[^]*/, '$1') ?? ''), 72),
      states,
      activeAt: iso(activeAt),
      parent,
      cloneOf: cloneOf && stateRef(cloneOf),
    };
  });
}

/** A whole id beats a part of one, and a person's thread beats a subagent's. `host:id` settles the rest. */
function matching(store: Store, name: string): Thread[] {
  const threads = threadsLike(store, name);
  const exact = threads.filter(({ host, id }) => id === name || `${host}:${id}` === name);
  const partial = exact.length > 0 ? exact : threads.filter(({ id }) => isNamedBy(id, name));
  const main = partial.filter((thread) => thread.parent === null);
  return main.length > 0 ? main : partial;
}
