import type { CommandRecord } from '../core/records.js';
import { isOwnOutput } from '../filters/command-line.js';
import { listRunThreads } from '../store/checks.js';
import { readHistory, type Positioned } from '../store/history.js';
import type { Store } from '../store/store.js';

/** A command with its thread and its position there. */
export type ThreadCommand = Positioned<CommandRecord> & { thread: number };

/** The thread's commands, merged by time with those made through `memoryctl run` since the thread began. */
export function listThreadCommands(store: Store, thread: number): ThreadCommand[] {
  const list = (key: number): ThreadCommand[] =>
    readHistory<CommandRecord>(store, key, { tags: ['command'] }).map((each) => ({ ...each, thread: key }));
  return mergeWithOwnRuns(store, thread, list, ({ record }) => ({
    at: record.at,
    wrapped: isOwnOutput(record.command),
  }));
}

/** Merges the thread's rows, by time, with the rows of the `memoryctl run` threads that belong to it. */
export function mergeWithOwnRuns<Row>(
  store: Store,
  thread: number,
  list: (thread: number) => Row[],
  describe: (row: Row) => { at: number | null; wrapped: boolean | number },
): Row[] {
  const time = (row: Row): number => describe(row).at ?? 0;
  const began = readHistory(store, thread, { limit: 1 })[0]?.record.at ?? Infinity;
  const runs = listRunThreads(store, thread)
    .flatMap(list)
    .filter((row) => time(row) >= began)
    .sort((a, b) => time(a) - time(b));
  // The transcript also records each such run, but without its tree. That copy is dropped.
  const own = list(thread).filter((row) => runs.length === 0 || !describe(row).wrapped);
  return mergeByTime(own, runs, time);
}

/** Keeps the order of `own`, whose times may step back. */
export function mergeByTime<Row>(own: Row[], others: Row[], time: (row: Row) => number): Row[] {
  const merged: Row[] = [];
  let next = 0;
  for (const row of own) {
    for (; next < others.length && time(others[next] as Row) < time(row); next++) merged.push(others[next] as Row);
    merged.push(row);
  }
  return merged.concat(others.slice(next));
}
