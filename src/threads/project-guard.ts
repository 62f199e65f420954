import type { Context } from '../context/context.js';
import { MemoryctlError } from '../core/errors.js';
import { parseRef } from '../core/ids.js';
import { parseSelector } from '../states/selector.js';
import { findVirtualPosition } from '../store/positions.js';
import { recordById, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { listSubagents, threadsEverHolding, listStoredThreads } from '../store/threads.js';
import { callerThread, defaultThreads } from './default-thread.js';
import { candidateList, findMatching } from './names.js';
import { requireRecord } from './selectors.js';

/**
 * Fails if a selector, a ref or `thread` names something of another project, and tells nothing about it. A host lets
 * the reading tools run unasked, where it would ask before its agent read another project's files.
 */
export function requireInProject(context: Context, selectors: string[], thread: string | undefined): void {
  const refs = selectors.filter((text) => /^[scm]_[^@]*$/i.test(text) || parseRef(text));
  const parsed = selectors.filter((text) => !refs.includes(text)).map(parseSelector);
  const names = [thread, ...parsed.map((each) => ('pick' in each ? each.thread : undefined))].filter(
    (name) => name !== undefined,
  );
  if (refs.length + names.length === 0) return;
  const { store } = context;
  const caller = callerThread(context);
  const threads = [
    ...listStoredThreads(store, context.workspace),
    ...(caller ? [caller, ...listSubagents(store, caller)] : []),
  ];
  const allowed = new Set(threads.map(({ key }) => key));
  for (const name of names) {
    // The error of `requireThread` would reveal the titles of other projects' threads.
    const [found, ...more] = findMatching(store, name);
    if (found && more.length === 0 && allowed.has(found.key)) continue;
    const known = candidateList(store, defaultThreads(context));
    throw new MemoryctlError(`"${name}" does not name one thread of this project.${known && ` It has:${known}`}`);
  }
  const foreign = refs.find((ref) => !isHeldBy(store, requireRecord(store, ref), allowed));
  if (foreign) throw new MemoryctlError(`${foreign} belongs to another project.`);
}

/** A merge that no clone holds belongs where all its sources do. */
function isHeldBy(store: Store, stored: Stored | undefined, threads: Set<number>): boolean {
  if (!stored) return false;
  const { key, record } = stored;
  const holders = [...threadsEverHolding(store, key), findVirtualPosition(store, record)?.thread.key ?? NaN];
  if (holders.some((each) => threads.has(each))) return true;
  const leaves = record.type === 'state' ? (record.merge?.leaves ?? []) : [];
  return leaves.length > 0 && leaves.every((id) => isHeldBy(store, recordById(store, id), threads));
}
