import { openContext, type Context } from './context.js';
import { diff } from './diff.js';
import { embed } from './embed.js';
import { importPaths } from './import/import.js';
import { listHistory, listStates, listThreads } from './lists.js';
import { clone, merge, repair } from './merge.js';
import { brief, recall } from './recall.js';
import { recover } from './recover.js';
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
  const run = <R>(work: (context: Context) => R | Promise<R>): Promise<R> => Promise.resolve(context).then(work);
  return {
    import: (paths = [], given = {}) => run((c) => importPaths(c, paths, given)),
    threads: (given = {}) => run((c) => listThreads(c, given)),
    states: (given = {}) => run((c) => listStates(c, given)),
    log: (given = {}) => run((c) => listHistory(c, given)),
    show: (ref, given = {}) => run((c) => show(c, ref, given)),
    recover: (ref, given = {}) => run((c) => recover(c, ref, given)),
    status: (given = {}) => run((c) => status(c, given)),
    recall: (query, given = {}) => run(async (c) => (await recall(c, [query], given))[0] as T.Answer),
    recallEach: (queries, given = {}) => run((c) => recall(c, queries, given)),
    brief: (given = {}) => run((c) => brief(c, given)),
    embed: () => run(embed),
    diff: (selectors, given = {}) => run((c) => diff(c, selectors, given)),
    merge: (selectors, given = {}) => run((c) => merge(c, selectors, given)),
    repair: (given = {}) => run((c) => repair(c, given)),
    clone: (selector, given = {}) => run((c) => clone(c, selector, given)),
    close: () => context.store.close(),
  };
}
