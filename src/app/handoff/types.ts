export interface ThreadOption {
  /** A thread's id, or a unique start or end of it. */
  thread?: string;
}

export interface HandoffOptions extends ThreadOption {
  /** What the receiver is to do with it. */
  purpose?: string;
  /** False: a digest stands in for each encrypted state. */
  opaque?: boolean;
  /** `json` for a bundle, `md` for a prompt. Default: `md` if the file's name ends so, else `json`. */
  format?: string;
  /** The file to write. Without one, the result has the `text`. */
  output?: string;
  /** Replace the file even if it is not a handoff. */
  force?: boolean;
  /** Tokens for the state, the messages and the digests. */
  budget?: number;
}

export interface Handoff {
  path: string | null;
  digest: string;
  format: 'json' | 'md';
  bytes: number;
  /** Only when no file was named. */
  text?: string;
  /** Null for a merge of several threads. */
  thread: { host: string; id: string } | null;
  /** The ref of the state that it holds; null for a thread that was never compacted. */
  state: string | null;
  /** The labels of the encrypted states in it, which could not be masked. */
  opaque: string[];
  messages: number;
  laterTurns: number;
  /** How many commands it holds, and how many of them still fail. */
  commands: number;
  failing: number;
  omitted: { messages: number; turns: number; items: number; failures: number; opaque: string[] };
}

/** For what is done by the user's own Codex, and spends its quota. */
export interface CodexOptions {
  /** Seconds to wait for Codex. Default: 300. */
  timeout?: number;
  /** Interrupts the work. The temporary thread is still removed. */
  signal?: AbortSignal;
}

export type CheckpointOptions = ThreadOption & CodexOptions;

export interface Checkpoint {
  ref: string;
  kind: 'opaque' | 'text';
  bytes: number;
  thread: { host: string; id: string };
  /** The command that writes a new thread from it, with whatever the old one has lost. */
  next: string;
}

export interface ConsultOptions extends ThreadOption, CodexOptions {
  /** The question. Without one, a state is described or two are compared. */
  ask?: string;
  /** Ask again, although there is a stored description. */
  refresh?: boolean;
}

export interface Consultation {
  text: string;
  /** Always true: a model wrote the text, and nothing has checked it. */
  modelWritten: true;
  model: string | null;
  /** The refs of the states, oldest first. */
  sources: string[];
  /** The ref of the stored description; null for the answer to a question. */
  ref: string | null;
  /** It was stored already, and no quota was spent. */
  cached: boolean;
}
