import { MemoryctlError, findNearest, UsageError } from '../core/errors.js';
import { sanitize } from '../core/frame.js';
import { shortThreadId, stateRef } from '../core/ids.js';
import { ago, iso } from '../core/time.js';
import { count, oneLine } from '../core/tokens.js';
import { quoteWord } from '../io/command-text.js';
import { forgottenCauses } from '../store/forgotten.js';
import { readOverviewRows } from '../store/history.js';
import type { Store } from '../store/store.js';
import { listStoredThreads, threadsLike, type Thread } from '../store/threads.js';
import type { ThreadInfo } from './types.js';

const MAX_CANDIDATES = 8;

/** Codex's ids begin alike, so an id matches by either end. */
export function isNamedBy(id: string, name: string): boolean {
  return name !== '' && (id.startsWith(name) || id.endsWith(name));
}

export function requireThread(store: Store, name: string): Thread {
  const found = findMatching(store, name);
  if (found.length === 1) return found[0] as Thread;
  if (found.length > 1)
    throw new UsageError(
      `"${name}" fits ${found.length} threads. Give more of one's id:${candidateList(store, found, true)}`,
    );
  refuseIfForgotten(store, name);
  const spellings = ({ id }: Thread): string[] => [id, id.slice(0, name.length), id.slice(-name.length)];
  const close = findNearest(name, listStoredThreads(store), spellings);
  const hint =
    close.length > 0
      ? `The nearest (all: memoryctl threads --all):${candidateList(store, close)}`
      : 'Nothing has been imported: memoryctl import';
  throw new MemoryctlError(`No thread "${name}". ${hint}`);
}

/** The forgotten refs and threads that match `name`. */
export function listForgottenNames(store: Store, name: string): string[] {
  const causes = forgottenCauses(store);
  const fits = (cause: string): boolean =>
    cause.includes(':') ? isNamedBy(cause.replace(/^.*?:/, ''), name) : name.length > 2 && cause.startsWith(name);
  return causes.includes(name) ? [name] : causes.filter(fits);
}

export function refuseIfForgotten(store: Store, name: string): void {
  if (listForgottenNames(store, name).length === 0) return;
  throw new MemoryctlError(
    `${name} was forgotten. To let imports bring it back: memoryctl forget --undo ${quoteWord(name)}`,
  );
}

/** The shortest usual way to name the thread in a command. */
export function formatThreadHandle(store: Store, thread: Thread): string {
  const names = [shortThreadId(thread.id), thread.id];
  const name = names.find((each) => findMatching(store, each).length === 1) ?? `${thread.host}:${thread.id}`;
  return /^[\w.:@/-]+$/.test(name) ? name : quoteWord(name);
}

export function candidateList(store: Store, threads: Thread[], wholeIds = false): string {
  const shown = threads.slice(0, MAX_CANDIDATES);
  const lines = threadInfos(store, shown).map(({ host, id, title, states, cloneOf }, at) => {
    const thread = shown[at] as Thread;
    const facts = [...(cloneOf ? ['clone'] : []), host, count(states, 'state'), ago(thread.activeAt, Date.now())];
    return `\n  ${wholeIds ? `${host}:${id}` : formatThreadHandle(store, thread)}  "${title}" (${facts.join(', ')})`;
  });
  return lines.join('') + (threads.length > MAX_CANDIDATES ? `\n  and ${threads.length - MAX_CANDIDATES} more` : '');
}

export function readThreadTitle(store: Store, thread: Thread): string {
  return threadInfos(store, [thread])[0]?.title ?? '';
}

export function threadInfos(store: Store, threads: Thread[]): ThreadInfo[] {
  const keys = threads.map((thread) => thread.key);
  return readOverviewRows(store, keys).map(([states, opening], at) => {
    const { id, host, cwd, title, activeAt, parent, cloneOf, branch, automated } = threads[at] as Thread;
    return {
      id,
      host,
      cwd,
      branch: branch && sanitize(branch),
      automated: automated === 1,
      title: oneLine(sanitize(title ?? opening?.replace(/^# (.*)[^]*/, '$1') ?? ''), 72),
      states,
      activeAt: iso(activeAt),
      parent,
      cloneOf: cloneOf && stateRef(cloneOf),
    };
  });
}

/** A whole id beats a part of one, and a person's thread beats a subagent's. `host:id` settles the rest. */
export function findMatching(store: Store, name: string): Thread[] {
  const threads = threadsLike(store, name);
  const exact = threads.filter(({ host, id }) => id === name || `${host}:${id}` === name);
  const partial = exact.length > 0 ? exact : threads.filter(({ id }) => isNamedBy(id, name));
  const main = partial.filter((thread) => thread.parent === null);
  return main.length > 0 ? main : partial;
}
