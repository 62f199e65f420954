/** The runs of checks that count for a thread, in the order in which they happened. */
import path from 'node:path';
import type { Check } from '../core/checks.js';
import type { CommandRecord } from '../core/records.js';
import { listCheckRows, listCheckRowsSince, listThreadsOnBranch, readChecks, type CheckRow } from '../store/checks.js';
import { recordByKey, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { threadByKey } from '../store/threads.js';
import { toPosix } from './check-facts.js';
import type { TreeReader } from './freshness.js';
import { mergeWithOwnRuns, mergeByTime } from './thread-commands.js';

export type CheckRun = Pick<CheckRow, 'key' | 'thread' | 'position' | 'at'>;

/** The largest expected difference between the clocks of machines that share a store. */
const CLOCK_SKEW_MS = 300_000;

/** Reads runs and their checks, each at most once. */
export class CheckRuns {
  readonly #checks = new Map<number, Check[]>();
  readonly #own = new Map<number, CheckRun[]>();
  readonly #workspaces = new Map<string, CheckRow[]>();

  constructor(private readonly store: Store) {}

  /** The thread's runs, merged by time with those made through `memoryctl run` since the thread began. */
  listOwn(thread: number): CheckRun[] {
    const known = this.#own.get(thread);
    if (known) return known;
    const list = (key: number): CheckRow[] => listCheckRows(this.store, key);
    const merged = mergeWithOwnRuns(this.store, thread, list, (row) => row);
    const listed = dropStashed(merged, () => thread);
    this.#own.set(thread, listed);
    return listed;
  }

  /** The runs since a time in the workspace's other threads on the same branch, oldest first. */
  listOthers(thread: number, since: number): CheckRun[] {
    const own = new Set(this.listOwn(thread).map(({ key }) => key));
    const rows = this.listInThreads(listThreadsOnBranch(this.store, thread), since);
    return rows.filter((row) => row.thread !== thread && !own.has(row.key));
  }

  /** The runs of the thread and of its workspace that followed `run`. */
  listAfter(run: CheckRun): CheckRun[] {
    const isLater = (each: CheckRun): boolean => this.follows(each, run);
    const others = this.listOthers(run.thread, 0).filter(isLater);
    return mergeByTime(this.listOwn(run.thread).filter(isLater), others, ({ at }) => at ?? 0);
  }

  listInThreads(threads: number[], since: number): CheckRow[] {
    const name = `${since} ${threads.join()}`;
    const rows =
      this.#workspaces.get(name) ??
      dropStashed(listCheckRowsSince(this.store, threads, since), (row) => row.thread).filter((row) => !row.wrapped);
    this.#workspaces.set(name, rows);
    return rows;
  }

  /** The checks of a run, with absolute folders. */
  readChecks({ key, thread }: Pick<CheckRun, 'key' | 'thread'>): Check[] {
    const known = this.#checks.get(key);
    if (known) return known;
    const checks = readChecks(this.store, key);
    for (const check of checks)
      if (!check.folder.startsWith('/'))
        check.folder = path.posix.resolve('/', toPosix(threadByKey(this.store, thread).cwd ?? ''), check.folder);
    this.#checks.set(key, checks);
    return checks;
  }

  readCommand({ key }: Pick<CheckRun, 'key'>): Stored<CommandRecord> {
    return recordByKey(this.store, key) as Stored<CommandRecord>;
  }

  /** Whether `later` is known to have followed `earlier`. A time in the future proves nothing. */
  follows(later: CheckRun, earlier: CheckRun): boolean {
    const inFuture = ({ at }: CheckRun): boolean => (at ?? 0) > Date.now() + CLOCK_SKEW_MS;
    if (later.thread === earlier.thread)
      return later.position > earlier.position && (!inFuture(later) || inFuture(earlier));
    return (later.at ?? 0) > (earlier.at ?? Infinity) && !inFuture(later);
  }

  /** Whether the files are now those that `earlier` ran on, and `later` ran on others. */
  wasUndone(later: CheckRun, earlier: CheckRun, treeFor: TreeReader | undefined): boolean {
    if (!treeFor) return false;
    const [then, since] = [earlier, later].map((run) => this.readCommand(run).record.tree);
    if (!then?.digest || !since?.digest || then.digest === since.digest) return false;
    return treeFor(then)?.digest === then.digest;
  }
}

/** Leaves out what ran between a `git stash` and its `pop`, since those files are gone again. */
function dropStashed(rows: CheckRow[], threadOf: (row: CheckRow) => number): CheckRow[] {
  const sinceStash = new Map<number, CheckRow[]>();
  const dropped = new Set<CheckRow>();
  for (const row of rows) {
    const thread = threadOf(row);
    if (row.stashes > 0) sinceStash.set(thread, [row]);
    else if (row.stashes === 0) sinceStash.get(thread)?.push(row);
    else {
      for (const each of sinceStash.get(thread) ?? []) dropped.add(each);
      sinceStash.delete(thread);
    }
  }
  return dropped.size === 0 ? rows : rows.filter((row) => !dropped.has(row));
}
