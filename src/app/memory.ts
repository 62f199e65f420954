import { buffer } from 'node:stream/consumers';
import { openContext } from './context.js';
import type * as T from './types.js';

/** A store, seen from one workspace. Each method does what the command of that name does, and imports first. */
export interface Memory {
  import(paths?: string[], options?: T.ImportOptions): Promise<T.ImportResult>;
  threads(options?: T.ThreadsOptions): Promise<T.ThreadSummary[]>;
  states(options?: T.ThreadOption): Promise<T.StateInfo[]>;
  log(options?: T.LogOptions): Promise<T.LogEntry[]>;
  /** `log --turns`. */
  turns(options?: T.ThreadOption): Promise<T.TurnInfo[]>;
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
  brief(options?: T.BriefOptions): Promise<T.Brief>;
  embed(options?: T.EmbedOptions): Promise<T.EmbedResult>;
  /** Two selectors, or one range. */
  diff(selectors: string[], options?: T.ThreadOption): Promise<T.Diff>;
  merge(selectors: string[], options?: T.MergeOptions): Promise<T.Merge>;
  repair(options?: T.MergeOptions): Promise<T.Merge>;
  /** A state's selector, or the path of a bundle. With neither, the thread as it stands. */
  clone(selector?: string, options?: T.CloneOptions): Promise<T.Clone>;
  /** With no selector, all that the thread remembers. */
  handoff(selector?: string, options?: T.HandoffOptions): Promise<T.Handoff>;
  /** These two, and a merge with `fold`, start the user's Codex and spend its quota. */
  checkpoint(options?: T.CheckpointOptions): Promise<T.Checkpoint>;
  consult(selectors: string[], options?: T.ConsultOptions): Promise<T.Consultation>;
  /** It imports nothing. */
  doctor(options?: T.DoctorOptions): Promise<T.Diagnosis>;
  backup(file: string): Promise<T.Backup>;
  /** Refs, states or threads. Unlike the command, it does not ask first. */
  forget(names: string[], options?: T.ForgetOptions): Promise<T.Forgotten>;
  /** `forget --undo`. */
  unforget(names: string[]): Promise<{ allowed: string[] }>;
  gc(options?: T.GcOptions): Promise<T.Collected>;
  exclude(folders?: string[], options?: T.ExcludeOptions): Promise<T.Exclusions>;
  close(): void;
}

/** Each use case is loaded at its first call, so that a command pays only for its own. */
export function openMemory(options: T.MemoryOptions = {}): Memory {
  const context = openContext(options);
  async function* recoverStream(ref: string, given: T.RecoverOptions = {}): AsyncIterable<Uint8Array> {
    yield* (await import('./recover.js')).recover(context, ref, given);
  }
  const recallEach: Memory['recallEach'] = async (queries, given = {}) =>
    (await import('./recall.js')).recall(context, queries, given);
  return {
    import: async (paths = [], given = {}) => (await import('./import/import.js')).importPaths(context, paths, given),
    threads: async (given = {}) => (await import('./lists.js')).listThreads(context, given),
    states: async (given = {}) => (await import('./lists.js')).listStates(context, given),
    log: async (given = {}) => (await import('./lists.js')).listHistory(context, given),
    turns: async (given = {}) => (await import('./lists.js')).listTurns(context, given),
    show: async (ref, given = {}) => (await import('./show.js')).show(context, ref, given),
    recover: (ref, given) => buffer(recoverStream(ref, given)),
    recoverStream,
    run: async (argv, given = {}) => (await import('./runs/run.js')).run(context, argv, given),
    filter: async (input, given = {}) => (await import('./runs/run.js')).filter(context, input, given),
    ledger: async (given = {}) =>
      given.remote === undefined
        ? (await import('./runs/ledger.js')).ledger(context, given)
        : (await import('./runs/remote.js')).ledgerRemotely(context.env, given.remote, given),
    status: async (given = {}) => (await import('./status.js')).status(context, given),
    recall: async (query, given) => (await recallEach([query], given))[0] as T.Answer,
    recallEach,
    brief: async (given = {}) => (await import('./brief.js')).brief(context, given),
    embed: async (given = {}) => (await import('./embed.js')).embed(context, given),
    diff: async (selectors, given = {}) => (await import('./diff.js')).diff(context, selectors, given),
    merge: async (selectors, given = {}) => (await import('./merge.js')).merge(context, selectors, given),
    repair: async (given = {}) => (await import('./merge.js')).repair(context, given),
    clone: async (selector, given = {}) => (await import('./merge.js')).clone(context, selector, given),
    handoff: async (selector, given = {}) => (await import('./handoff/handoff.js')).handoff(context, selector, given),
    checkpoint: async (given = {}) => (await import('./codex/checkpoint.js')).checkpoint(context, given),
    consult: async (selectors, given = {}) => (await import('./codex/consult.js')).consult(context, selectors, given),
    doctor: async (given = {}) => (await import('./care/doctor.js')).doctor(context, given),
    backup: async (file) => (await import('./care/backup.js')).backup(context, file),
    forget: async (names, given = {}) => (await import('./care/forget.js')).forget(context, names, given),
    unforget: async (names) => (await import('./care/forget.js')).unforget(context, names),
    gc: async (given = {}) => (await import('./care/gc.js')).gc(context, given),
    exclude: async (folders = [], given = {}) => (await import('./care/exclude.js')).exclude(context, folders, given),
    close: () => context.close(),
  };
}
