import { buffer } from 'node:stream/consumers';
import type { TurnInfo } from '../briefing/turn-info.js';
import { openContext, type MemoryOptions } from '../context/context.js';
import type { Injection } from '../core/injection.js';
import type { ThreadOption } from '../core/options.js';
import type { LivePin, Suggestion } from '../core/pins.js';
import type { Clone, CloneOptions, Merge, MergeOptions } from '../handoff/types.js';
import type { ImportOptions, ImportResult } from '../import/types.js';
import type {
  Backup,
  Collected,
  Diagnosis,
  DoctorOptions,
  ExcludeOptions,
  Exclusions,
  ForgetOptions,
  Forgotten,
  GcOptions,
} from '../maintenance/types.js';
import type { FilterOptions, Ledger, LedgerOptions, RecoverOptions, RunResult, RunOptions } from '../runs/types.js';
import type { FileTurn } from '../threads/file-history.js';
import type { Stats } from '../threads/stats-types.js';
import type { LogEntry } from '../threads/types.js';
import type { Brief, BriefOptions } from './brief.js';
import type { Checkpoint, CheckpointOptions } from './checkpoint.js';
import type { Consultation, ConsultOptions } from './consult.js';
import type { Diff } from './diff.js';
import type { EmbedOptions, EmbedResult } from './embed.js';
import type { Handoff, HandoffOptions } from './handoff.js';
import type { HistoryOptions } from './history.js';
import type { InjectOptions } from './inject.js';
import type { LinkOptions, Project } from './link.js';
import type { LogOptions } from './log.js';
import type { Pinned, PinOptions, UnpinOptions } from './pin.js';
import type { Answer, RecallOptions } from './recall.js';
import type { Shown, ShowOptions } from './show.js';
import type { ListedState, StatesOptions } from './states.js';
import type { Status, StatusOptions } from './status.js';
import type { ThreadsOptions, ThreadSummary } from './threads.js';

/** A store, seen from one project. Each method does what the command of that name does, and imports first. */
export interface Memory {
  import(paths?: string[], options?: ImportOptions): Promise<ImportResult>;
  threads(options?: ThreadsOptions): Promise<ThreadSummary[]>;
  states(options?: StatesOptions): Promise<ListedState[]>;
  log(options?: LogOptions): Promise<LogEntry[]>;
  /** `log --turns`. */
  turns(options?: ThreadOption): Promise<TurnInfo[]>;
  history(file: string, options?: HistoryOptions): Promise<FileTurn[]>;
  show(ref: string, options?: ShowOptions): Promise<Shown>;
  recover(ref: string, options?: RecoverOptions): Promise<Uint8Array>;
  /** As `recover`, in pieces, for an original that is too large to hold. */
  recoverStream(ref: string, options?: RecoverOptions): AsyncIterable<Uint8Array>;
  /** The command inherits this process's standard input. */
  run(argv: string[], options?: RunOptions): Promise<RunResult>;
  filter(input: Uint8Array | string | AsyncIterable<Uint8Array>, options?: FilterOptions): Promise<RunResult>;
  ledger(options?: LedgerOptions): Promise<Ledger>;
  status(options?: StatusOptions): Promise<Status>;
  stats(): Promise<Stats>;
  recall(query: string, options?: RecallOptions): Promise<Answer>;
  /** `recall --queries`: one answer per query, in order. */
  recallEach(queries: string[], options?: RecallOptions): Promise<Answer[]>;
  /** `recall` with no words. */
  brief(options?: BriefOptions): Promise<Brief>;
  /** The text may be left out if `from` names a record. */
  pin(text: string | undefined, options?: PinOptions): Promise<Pinned>;
  pins(): Promise<LivePin[]>;
  /** Returns the pins that are left. */
  unpin(refs: string[], options?: UnpinOptions): Promise<LivePin[]>;
  /** `pins --suggest`. */
  suggestPins(): Promise<Suggestion[]>;
  embed(options?: EmbedOptions): Promise<EmbedResult>;
  /** Two selectors, or one range. */
  diff(selectors: string[], options?: ThreadOption): Promise<Diff>;
  merge(selectors: string[], options?: MergeOptions): Promise<Merge>;
  repair(options?: MergeOptions): Promise<Merge>;
  /** A state's selector, or the path of a bundle. With neither, the thread as it stands. */
  clone(selector?: string, options?: CloneOptions): Promise<Clone>;
  /** A state's selector, or the path of a bundle. */
  inject(selector: string, options?: InjectOptions): Promise<Injection>;
  /** With no selector, all that the thread remembers. */
  handoff(selector?: string, options?: HandoffOptions): Promise<Handoff>;
  /** These two, and a merge with `fold`, start the user's Codex and spend its quota. */
  checkpoint(options?: CheckpointOptions): Promise<Checkpoint>;
  consult(selectors: string[], options?: ConsultOptions): Promise<Consultation>;
  /** It imports nothing. */
  doctor(options?: DoctorOptions): Promise<Diagnosis>;
  backup(file: string): Promise<Backup>;
  /** Refs, states or threads. Unlike the command, it does not ask first. */
  forget(names: string[], options?: ForgetOptions): Promise<Forgotten>;
  /** `forget --undo`. */
  unforget(names: string[]): Promise<{ allowed: string[] }>;
  gc(options?: GcOptions): Promise<Collected>;
  exclude(folders?: string[], options?: ExcludeOptions): Promise<Exclusions>;
  link(folder?: string, options?: LinkOptions): Promise<Project>;
  close(): void;
}

/** Each command is loaded at its first call, which keeps startup fast. */
export function openMemory(options: MemoryOptions = {}): Memory {
  const context = openContext(options);
  async function* recoverStream(ref: string, given: RecoverOptions = {}): AsyncIterable<Uint8Array> {
    yield* (await import('./recover.js')).recover(context, ref, given);
  }
  const recallEach: Memory['recallEach'] = async (queries, given = {}) =>
    (await import('./recall.js')).recall(context, queries, given);
  return {
    import: async (paths = [], given = {}) => (await import('./import.js')).runImport(context, paths, given),
    threads: async (given = {}) => (await import('./threads.js')).listThreads(context, given),
    states: async (given = {}) => (await import('./states.js')).listStates(context, given),
    log: async (given = {}) => (await import('./log.js')).listHistory(context, given),
    turns: async (given = {}) => (await import('./log.js')).listTurns(context, given),
    history: async (file, given = {}) => (await import('./history.js')).history(context, file, given),
    show: async (ref, given = {}) => (await import('./show.js')).show(context, ref, given),
    recover: (ref, given) => buffer(recoverStream(ref, given)),
    recoverStream,
    run: async (argv, given = {}) => (await import('./run.js')).run(context, argv, given),
    filter: async (input, given = {}) => (await import('./run.js')).filter(context, input, given),
    ledger: async (given = {}) =>
      given.remote === undefined
        ? (await import('./ledger.js')).ledger(context, given)
        : (await import('../runs/remote.js')).ledgerRemotely(context.env, given.remote, given),
    status: async (given = {}) => (await import('./status.js')).status(context, given),
    stats: async () => (await import('./stats.js')).stats(context),
    recall: async (query, given) => (await recallEach([query], given))[0] as Answer,
    recallEach,
    brief: async (given = {}) => (await import('./brief.js')).brief(context, given),
    pin: async (text, given = {}) => (await import('./pin.js')).pin(context, text, given),
    pins: async () => (await import('./pins.js')).pins(context),
    unpin: async (refs, given = {}) => (await import('./pin.js')).unpin(context, refs, given),
    suggestPins: async () => (await import('./pins.js')).suggest(context),
    embed: async (given = {}) => (await import('./embed.js')).embed(context, given),
    diff: async (selectors, given = {}) => (await import('./diff.js')).diff(context, selectors, given),
    merge: async (selectors, given = {}) => (await import('./merge.js')).merge(context, selectors, given),
    repair: async (given = {}) => (await import('./repair.js')).repair(context, given),
    clone: async (selector, given = {}) => (await import('./clone.js')).clone(context, selector, given),
    inject: async (selector, given = {}) => (await import('./inject.js')).inject(context, selector, given),
    handoff: async (selector, given = {}) => (await import('./handoff.js')).handoff(context, selector, given),
    checkpoint: async (given = {}) => (await import('./checkpoint.js')).checkpoint(context, given),
    consult: async (selectors, given = {}) => (await import('./consult.js')).consult(context, selectors, given),
    doctor: async (given = {}) => (await import('./doctor.js')).doctor(context, given),
    backup: async (file) => (await import('./backup.js')).backup(context, file),
    forget: async (names, given = {}) => (await import('./forget.js')).forget(context, names, given),
    unforget: async (names) => (await import('./forget.js')).unforget(context, names),
    gc: async (given = {}) => (await import('./gc.js')).gc(context, given),
    exclude: async (folders = [], given = {}) => (await import('./exclude.js')).exclude(context, folders, given),
    link: async (folder, given = {}) => (await import('./link.js')).link(context, folder, given),
    close: () => context.close(),
  };
}
