import { buffer } from 'node:stream/consumers';
import { openContext, type Context } from './context.js';
import { diff } from './diff.js';
import { embed } from './embed.js';
import { importPaths } from './import/import.js';
import { listHistory, listStates, listThreads } from './lists.js';
import { clone, merge, repair } from './merge.js';
import { brief, recall } from './recall.js';
import { recover } from './recover.js';
import { ledger } from './runs/ledger.js';
import { ledgerRemotely } from './runs/remote.js';
import { filter, run } from './runs/run.js';
import { show } from './show.js';
import { status } from './status.js';
import type * as T from './types.js';

/** A store, seen from one workspace. Each method does what the command of that name does, and imports first. */
export interface Memory {
  import(paths?: string[], options?: T.ImportOptions): Promise<T.ImportResult>;
  threads(options?: T.ThreadsOptions): Promise<T.ThreadInfo[]>;
  states(options?: T.ThreadOption): Promise<T.StateInfo[]>;
  log(options?: T.LogOptions): Promise<T.LogEntry[]>;
  show(ref: string, options?: T.ShowOptions): Promise<T.Shown>;
  recover(ref: string, options?: T.RecoverOptions): Promise<Uint8Array>;
  /** As `recover`, in pieces, for an original that is too large to hold. */
  recoverStream(ref: string, options?: T.RecoverOptions): AsyncIterable<Uint8Array>;
  /** The command inherits this process's standard input. */
  run(argv: string[], options?: T.RunOptions): Promise<T.Run>;
  filter(input: Uint8Array | string | AsyncIterable<Uint8Array>, options?: T.FilterOptions): Promise<T.Run>;
  ledger(options?: T.LedgerOptions): Promise<T.Ledger>;
  status(options?: T.StatusOptions): Promise<T.Status>;
  recall(query: string, options?: T.RecallOptions): Promise<T.Answer>;
  /** `recall --queries`: one answer per query, in order. */
  recallEach(queries: string[], options?: T.RecallOptions): Promise<T.Answer[]>;
  /** `recall` with no words. */
  brief(options?: T.BriefOptions): Promise<{ brief: string }>;
  embed(): Promise<T.EmbedResult>;
  /** Two selectors, or one range. */
  diff(selectors: string[], options?: T.ThreadOption): Promise<T.Diff>;
  merge(selectors: string[], options?: T.MergeOptions): Promise<T.Merge>;
  repair(options?: T.MergeOptions): Promise<T.Merge>;
  clone(selector: string, options?: T.CloneOptions): Promise<T.Clone>;
  close(): void;
}

export function openMemory(options: T.MemoryOptions = {}): Memory {
  const context = openContext(options);
  const call = <R>(work: (context: Context) => R | Promise<R>): Promise<R> => Promise.resolve(context).then(work);
  return {
    import: (paths = [], given = {}) => call((c) => importPaths(c, paths, given)),
    threads: (given = {}) => call((c) => listThreads(c, given)),
    states: (given = {}) => call((c) => listStates(c, given)),
    log: (given = {}) => call((c) => listHistory(c, given)),
    show: (ref, given = {}) => call((c) => show(c, ref, given)),
    recover: (ref, given = {}) => call((c) => buffer(recover(c, ref, given))),
    recoverStream: (ref, given = {}) => recover(context, ref, given),
    run: (argv, given = {}) => call((c) => run(c, argv, given)),
    filter: (input, given = {}) => call((c) => filter(c, input, given)),
    ledger: (given = {}) =>
      call((c) => (given.remote === undefined ? ledger(c, given) : ledgerRemotely(c.env, given.remote, given))),
    status: (given = {}) => call((c) => status(c, given)),
    recall: (query, given = {}) => call(async (c) => (await recall(c, [query], given))[0] as T.Answer),
    recallEach: (queries, given = {}) => call((c) => recall(c, queries, given)),
    brief: (given = {}) => call((c) => brief(c, given)),
    embed: () => call(embed),
    diff: (selectors, given = {}) => call((c) => diff(c, selectors, given)),
    merge: (selectors, given = {}) => call((c) => merge(c, selectors, given)),
    repair: (given = {}) => call((c) => repair(c, given)),
    clone: (selector, given = {}) => call((c) => clone(c, selector, given)),
    close: () => context.close(),
  };
}
