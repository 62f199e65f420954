/** The options and results of the library. A result is what the command of the same name prints with `--json`. */
import type { BreakInfo, Judgement } from '../briefing/losses-wording.js';
import type { Overview } from '../briefing/overview.js';
import type { TurnInfo } from '../briefing/turn-info.js';
import type { SkippedLine } from '../core/events.js';
import type { OmittedItem, PlanStep, StateKind } from '../core/records.js';
import type { Freshness } from '../evidence/freshness.js';
import type { Hit } from '../recall/hit.js';
import type { CodexOptions, ThreadOption } from './handoff/types.js';

export type * from './handoff/types.js';
export type * from './care/types.js';
export type * from './runs/types.js';

export interface MemoryOptions {
  /** The folder to act from, which decides the workspace. Default: the current one. */
  cwd?: string;
  /** Where `MEMORYCTL_HOME`, `CODEX_HOME` and the other variables are read. Default: `process.env`. */
  env?: Readonly<Record<string, string | undefined>>;
  onWarning?: (message: string) => void;
  onProgress?: (progress: Progress) => void;
}

/** `done` and `total` count files for an import, bytes for a download and otherwise records or originals. */
export interface Progress {
  task: 'import' | 'download' | 'embed' | 'check' | 'index';
  done: number;
  total: number;
}

export interface ImportOptions extends ThreadOption {
  /** The time of what carries none of its own. */
  at?: string;
}

/** Counts only what is new. */
export interface ImportResult {
  threads: number;
  states: number;
  messages: number;
  commands: number;
  notes: number;
  skipped: SkippedLine[];
  /** What was read and kept out on purpose. Absent if nothing was. */
  keptOut?: { forgottenRecords: number; forgottenThreads: number; excludedThreads: number };
}

export interface ThreadsOptions {
  /** Beyond this workspace. */
  all?: boolean;
  subagents?: boolean;
}

export interface ThreadInfo {
  /** The host's own id. */
  id: string;
  host: string;
  cwd: string | null;
  /** The git branch that the host last recorded. */
  branch: string | null;
  /** A program started it and gave it one prompt, as a plugin does. */
  automated: boolean;
  title: string;
  states: number;
  activeAt: string | null;
  /** For a subagent: the thread that started it. */
  parent: string | null;
  /** For a clone: the ref of the state that it was given. */
  cloneOf: string | null;
}

export type ThreadSummary = ThreadInfo & Overview;

export type { TurnInfo };

export interface StateInfo {
  ref: string;
  number: number | null;
  kind: StateKind;
  at: string | null;
  digest: string;
  bytes: number;
  covers: 'all' | 'head' | 'tail';
  host: string | null;
  thread: string | null;
}

export interface LogOptions extends ThreadOption {
  role?: string;
}

interface EntryBase {
  ref: string;
  at: string | null;
}

export type LogEntry = EntryBase &
  (
    | { type: 'message'; role: 'user' | 'assistant'; text: string; repliedTo?: string }
    | { type: 'command'; command: string; exitCode: number | null; failed: boolean; status: string }
    | { type: 'state'; number: number | null; kind: StateKind }
    | { type: 'note'; kind: string; text: string; files?: string[]; steps?: PlanStep[]; status?: string }
  );

export interface ShowOptions extends ThreadOption {
  /** How many records before and after to give as well. */
  context?: number;
  /** For a merge: list what it left out. */
  omitted?: boolean;
}

export type Shown = LogEntry & {
  /** A message's or note's text, a state's readable text, or an excerpt of a command's output. */
  text: string;
  host: string | null;
  thread: string | null;
  externalId: string | null;
  undone: boolean;
  /** For a command, an edit or a tool call: how much of the original `excerpt` holds. */
  output?: { excerpt: string; shownLines: number; lines: number; cutByHost: boolean };
  cwd?: string;
  freshness?: Freshness;
  state?: { digest: string; bytes: number; provider?: string; model?: string; compHash?: string; hostVersion?: string };
  parts?: (Part & { text?: string; bytes?: number })[];
  omitted?: Omitted[];
  before?: LogEntry[];
  after?: LogEntry[];
};

export interface RecoverOptions extends ThreadOption {
  /** `A-B`, `A-` or `A`, counting from 1. */
  lines?: string;
  /** A regular expression, in RE2's syntax. */
  grep?: string;
  /** The server that holds the original. */
  remote?: string;
}

export interface StatusOptions extends ThreadOption {
  all?: boolean;
}

export type { BreakInfo };

export interface Status {
  threads: (ThreadInfo & Judgement)[];
  /** Of the first thread. */
  work: Overview | null;
  /** A line for each host whose setup is broken or out of date. */
  setup: string[];
  /** When there are no threads: each host's folder, and how many transcripts of any workspace it has. */
  searched?: { host: string; folder: string; transcripts: number }[];
  /** `model` is `off` when turned off, and `missing` until it has been downloaded. */
  search: { model: 'ready' | 'missing' | 'off'; pending: number };
}

export interface RecallOptions extends ThreadOption {
  all?: boolean;
  limit?: number;
  /** Only records that name one of these files. */
  files?: string[];
  type?: string;
  /** A time, or an age such as `2d`. */
  since?: string;
  sort?: string;
  /** Tokens. */
  budget?: number;
}

export interface Answer {
  mode: 'hybrid' | 'lexical';
  results: Hit[];
  /** How many records matched, at least. */
  matches: number;
  /** What was respelt, why the search was by words only, or how many records cannot be found by meaning yet. */
  note?: string;
}

export interface BriefOptions extends ThreadOption {
  budget?: number;
}

export interface Brief {
  brief: string;
  /** The builds, tests, lints and type checks whose failure nothing has settled, oldest first. */
  failing: { ref: string; command: string; tests: string[] }[];
  /** The unfinished steps of the latest to-do list or summary, until a turn has gone by without them. */
  open: { text: string }[];
}

export interface EmbedOptions {
  /** The store's model from now on: a name on Hugging Face, a folder, or `default`. All is then embedded again. */
  model?: string;
}

export interface EmbedResult {
  embedded: number;
  pending: number;
}

export interface DiffItemInfo {
  text: string;
  kind: string;
}

export interface Diff {
  /** Refs. */
  older: string;
  newer: string;
  states: [older: StateInfo, newer: StateInfo];
  /** `windows` when a side cannot be read; the three lists are then null. */
  basis: 'text' | 'windows';
  dropped: DiffItemInfo[] | null;
  added: DiffItemInfo[] | null;
  changed: { before: string; after: string }[] | null;
  kept: number | null;
  /** For `windows`: the states from the older to the newer, and what happened between them. */
  lineage?: { label: string; kind: StateKind }[];
  digest?: string;
  /** The merge that brings back what was lost, if anything was. */
  repair: string | null;
}

export interface CloneOptions extends ThreadOption {
  /** The host to write for. Default: the source thread's. */
  to?: string;
  /** The receiver's own thread. Its messages and state are carried too, and its state comes last. */
  as?: string;
  /** Tokens for all the clone's text. */
  cloneBudget?: number;
  /** Leave secrets in a clone for another host. */
  unmasked?: boolean;
}

export interface MergeOptions extends CloneOptions, CodexOptions {
  /** Have the user's Codex compact the parts into one opaque state. This spends its quota. */
  fold?: boolean;
  /** Tokens for the merged text. */
  budget?: number;
  /** Do not add the states between the named ones. */
  only?: boolean;
  /** False: store the merge, and write no clone. */
  clone?: boolean;
  /** Store and write nothing. */
  dryRun?: boolean;
}

export interface Clone {
  host: string;
  id: string;
  path: string;
  /** The shell command that resumes it. */
  resume: string;
  /** The same clone was there already, unused. */
  reused: boolean;
  /** Its secrets were masked, since it holds what was said in another host. */
  masked: boolean;
  messages: number;
  omittedMessages: number;
  laterTurns: number;
  /** The opaque parts that this host cannot read, and got as a digest. */
  digested: string[];
  /** The thread that the agent goes on as; null when it is told that it is none of those it remembers. */
  continues: { host: string; id: string } | null;
}

export interface Part {
  ref: string;
  kind: 'text' | 'opaque';
  label: string;
}

export type Omitted = Pick<OmittedItem, 'label' | 'reason' | 'text'> & { ref: string };

export interface Merge {
  ref: string;
  sources: string[];
  parts: Part[];
  text: string;
  /** How many items were left out, and how many for each reason. `show --omitted` lists them. */
  omitted: number;
  omittedBy: Partial<Record<OmittedItem['reason'], number>>;
  restored: number;
  budget: number;
  /** The thread that holds all the sources, if one does. */
  thread: { host: string; id: string } | null;
  clone: Clone | null;
  /** After a fold, `ref` is the new opaque state, and this is the merge that went into it. */
  unfolded?: Pick<Merge, 'ref' | 'parts' | 'text'>;
}
