/** What a thread is made of. Records are shared between threads and never change once finished. */
export type MemoryRecord = MessageRecord | CommandRecord | StateRecord | NoteRecord;

interface RecordBase {
  /** 32 hex digits, the same in every store. */
  id: string;
  /** Milliseconds since the epoch; null when the source gave no time. */
  at: number | null;
  /** The id that the source gave this record. */
  externalId?: string;
  /** The record came from a bundle, masked and perhaps shortened. Importing the original replaces it. */
  copy?: boolean;
  /** When `gc` replaced the record's original (such as a command's output) with a one-line notice. */
  expiredAt?: number;
}

export interface MessageRecord extends RecordBase {
  type: 'message';
  /** `user` is only what a person wrote to the agent. */
  role: 'user' | 'assistant';
  text: string;
  /** Set when the words were typed into a refusal or a question prompt: what was refused or asked. */
  context?: { kind: 'refused' | 'answered'; text: string };
}

export interface CommandRecord extends RecordBase {
  type: 'command';
  command: string;
  /** Null when unknown, never a guess. */
  exitCode: number | null;
  /** The host called it an error but did not record the code. */
  failed?: boolean;
  cwd?: string;
  /** The transcript has not shown its end yet. A later import completes the record under the same id. */
  running?: boolean;
  /** The host had already cut the output that it saved. */
  cutByHost?: boolean;
  /** The user ran it, not the agent. */
  byUser?: boolean;
  /** A background process still had the output open when the command ended. Its later output was not saved. */
  outlived?: boolean;
  /** Set (possibly empty) on commands run by the MCP tools. Their output is indexed even if it only shows a file. */
  label?: string;
  /** Only for a command that memoryctl or its hook saw run. */
  tree?: TreeSnapshot;
}

/** A snapshot of the working tree that a command ran in. */
export interface TreeSnapshot {
  root: string;
  branch: string | null;
  /** A hash of all the content that git does not ignore; null if it could not be computed. */
  digest: string | null;
  /** Hashes of the files that the command or its output names, and of the lockfiles, by path from the root. */
  files: Record<string, string>;
  /** Inode and change time of ignored files and of uncommitted files with secrets. Never written to a bundle. */
  local?: Record<string, string>;
  /** A tracked file changed while it ran. */
  moved?: boolean;
}

/** How a command ended, as far as its exit code and its output show. */
export type Verdict = 'passed' | 'failed' | 'unknown';

export type NoteKind =
  /** The agent changed `files`. */
  | 'edit'
  /** It read `files` with one of the host's own tools. Their text is not kept. */
  | 'read'
  /** It searched for the pattern in `text` with one of the host's own tools, in `files` if it named a place. */
  | 'search'
  /** A to-do list, which has `steps`; or a plan in prose, with its plan file in `files` if it has one. */
  | 'plan'
  /** The objective that the user set for the thread, as with Codex's `/goal`. */
  | 'goal'
  /** The host recorded a pull request for the thread. `text` is its address. */
  | 'pull-request'
  /** What a host, an app, a plugin or another agent sent in the user's role. */
  | 'notice'
  /** What a subagent was asked. */
  | 'task'
  /** What a subagent answered. */
  | 'report'
  /** The result of a web search, a fetched page, an MCP call or the like. `text` is the call. */
  | 'tool'
  /** Text about another thread, imported from a bundle. */
  | 'relayed'
  /** The thread was given `states` while it ran. They are no compactions of its own. */
  | 'injected'
  /** What a model wrote when it was consulted. */
  | 'answer'
  /** A fact that someone chose to keep for the project. */
  | 'pin'
  /** The end of a pin, which was replaced or removed. It has no text and is never shown. */
  | 'unpin';

export type PinAuthor = 'user' | 'agent';

export interface NoteRecord extends RecordBase {
  type: 'note';
  kind: NoteKind;
  text: string;
  /** For an answer: the ids of the states that it describes, oldest first. For a pin's end: its replacement's. */
  about?: string[];
  /** For a pin: who made it. */
  by?: PinAuthor;
  /** For a pin: the ref of the record that it was taken from. */
  source?: string;
  files?: string[];
  steps?: PlanStep[];
  states?: InjectedState[];
  /** For an injection: it was queued for a hook. */
  throughHook?: true;
  /** For a report: the host sent it in the user's role, so it survives a compaction as user messages do. */
  inUserRole?: boolean;
  /** For a plan in prose or a goal. Each change of status adds a note with the whole text; the latest is current. */
  status?: PlanStatus | GoalStatus;
}

/** A `draft` was written to a plan file, and has not been shown to the user for approval. */
export type PlanStatus = 'draft' | 'waiting' | 'approved' | 'rejected';

export type GoalStatus = 'active' | 'paused' | 'complete' | 'cleared';

export interface PlanStep {
  text: string;
  status: 'pending' | 'in_progress' | 'completed';
}

export type StateKind = 'text' | 'opaque' | 'unreadable' | 'merged';

export interface StateRecord extends RecordBase {
  type: 'state';
  kind: StateKind;
  /** A summary as the host wrote it, wrapper included; a merge's readable parts; otherwise empty. */
  text: string;
  /** `sha256:<hex>` of the encrypted content, or of the text. */
  digest: string;
  /** Size of the encrypted content, or of the text. */
  bytes: number;
  /** A partial compaction summarises only the head or the tail of the conversation. */
  covers: 'all' | 'head' | 'tail';
  /** The id of the first record that the host kept word for word beside this summary, and so left out of it. */
  keptFrom?: string;
  /** The `shortHash` of each of the agent's messages that the host kept word for word, as some versions of Codex do. */
  keptAnswers?: string[];
  /** The host started afresh, with no summary and none of the conversation. Its kind is `unreadable`. */
  emptied?: boolean;
  /** The host's own window number. */
  window?: number;
  provider?: string;
  model?: string;
  compHash?: string;
  hostVersion?: string;
  /** For a copy: the thread that made it, as its bundle named it. */
  from?: string;
  merge?: MergeInfo;
  made?: Provenance;
}

/** A state as the thread that it was injected into knows it. The store need not have the state itself. */
export interface InjectedState extends Pick<StateRecord, 'id' | 'kind' | 'digest' | 'bytes'> {
  /** Its thread and label, such as `codex 7f3a91c2 n3`. Empty if another tool injected it. */
  from: string;
}

/** The provenance of a state that Codex made at memoryctl's request, outside any thread. */
export interface Provenance {
  by: 'checkpoint' | 'fold';
  /** The ids of the states that were folded, oldest first. */
  sources: string[];
  /** The thread that the state summarises, and the last record of that thread that it covers. */
  of?: { thread: ThreadKey; through: string };
}

/** How a merged state was made. Ids are record ids. */
export interface MergeInfo {
  /** The states that replace this merged state when it is used in another merge. */
  leaves: string[];
  /** Every state that went in, oldest first. */
  sources: string[];
  parts: MergePart[];
  budget: number;
  /** How many items of older summaries were brought back. */
  restored: number;
  omitted: OmittedItem[];
  /** Part of its text came from a bundle and is in none of its sources, so they cannot replace it in a merge. */
  received?: boolean;
}

/**
 * `label` names the part for people: `n103`, or `n104..n107`. A text part's `id` is its newest source, and `from` is
 * set if it came in a bundle: the thread that wrote it.
 */
export type MergePart =
  | { kind: 'opaque'; id: string; label: string; bytes: number }
  | { kind: 'text'; id: string; label: string; text: string; from?: string };

export interface OmittedItem {
  /** Id and label of the state that holds the item. */
  source: string;
  label: string;
  reason: 'repeat' | 'code' | 'todo' | 'analysis' | 'request' | 'replaced' | 'budget';
  text: string;
}

/** The host name of the threads that hold what `run`, `filter` and `serve` were given. */
export const RUNS_HOST = 'run';
/** The host name of the threads that hold an imported bundle. */
export const BUNDLE_HOST = 'bundle';
/** The host name of the threads that hold the answers that `consult` received. */
export const CONSULT_HOST = 'consult';
/** The host name of the threads that hold a project's pins. */
export const PINS_HOST = 'pins';

/** A thread's name outside the store: its host, and the host's own id for it. */
export interface ThreadKey {
  host: string;
  id: string;
}

/** A state with its number in a thread. */
export interface PlacedState {
  state: StateRecord;
  /** The N of `nN`. Merges, checkpoints and folds have none. */
  number: number | null;
}

/** The live states of one thread, oldest first. */
export interface Timeline {
  thread: ThreadKey;
  states: PlacedState[];
}
