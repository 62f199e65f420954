import type { Json } from '../core/json.js';
import type { Environment } from '../core/options.js';

/** What a running host passes to the commands, hooks and MCP servers that it starts. */
export interface HostRuntime {
  /** The same as its `Host`'s. */
  name: string;
  /** The environment variable that holds the id of the calling thread. */
  threadVariable: string;
  /** A variable that the host sets for its agent's commands, also where it does not name the thread. */
  shellVariable?: string;
  /** The key of an MCP call's `_meta` that names the thread. */
  mcpThreadKey?: string;
  /** Set if the host's sandbox blocks the store but allows a temporary folder that is visible outside. */
  sandbox?: {
    /** If any of these variables is set, the host started the command. */
    variables: string[];
    /** The temporary folders that the sandbox uses instead of the user's. */
    listTemps?(env: Environment): string[];
  };
  hooks?: HostHooks;
}

/** Where the hooks of one host differ from those of another. Its `setup` says which events they are installed for. */
export interface HostHooks {
  /** Throws if the payload is malformed. The error must not quote it. */
  readPayload(json: Json): HookInput;
  /** What to print in answer to the payload `json`. */
  formatReply(reply: HookReply, json: Json): Json;
  /** What to print at `before-compaction`, if the host passes that on to the model that summarises. */
  summaryPrompt?: string;
  /** It saves a summary only after the hooks of that compaction have run. */
  savesSummaryLate?: boolean;
  /** For a host with no `compacted` event: its transcript gains one of these texts with each summary. */
  summaryMarks?: string[];
  /** If it quits between a compaction and the next turn, it never runs that compaction's hook. */
  losesHookOnQuit?: boolean;
  /**
   * The variable that holds the host's process id. For a host that switches threads without telling its MCP servers.
   */
  pidVariable?: string;
  /** It does not tell an MCP server even the first thread, so every prompt records the current one. */
  hidesThreadFromServers?: boolean;
  /** The variable that holds the folder in which the host was started. */
  projectVariable?: string;
}

/**
 * The moments at which a hook runs. Context can be added at the first five; elsewhere a host would ignore it, or make
 * one more model request.
 */
export type HookEvent =
  | 'session-start'
  | 'subagent-start'
  | 'compacted'
  | 'prompt'
  | 'tool-end'
  | 'before-compaction'
  | 'turn-end'
  | 'session-end';

/** What a host's payload says. */
export interface HookInput {
  /** Undefined for an event that memoryctl has no use for. */
  event?: HookEvent;
  /** Of `session-start`: `startup`, `resume`, `clear` or `fork`. */
  source?: string;
  /** The thread's id. In a subagent, its parent's. */
  session?: string;
  transcript?: string;
  cwd?: string;
  inSubagent: boolean;
  /** The id of the subagent's own thread. */
  subagent?: string;
  /** Absent if the command is still running, or its output is not text. */
  ended?: EndedCommand;
}

/** A shell command that has just ended. */
export interface EndedCommand {
  /** The host's id for the call, which its record will have as `externalId`. */
  id: string;
  command: string;
  output: string;
  /** Where the host saved all of an output that it cut. */
  outputFile?: string;
  /** Only if the host says how long it took. */
  startedAt?: number;
  slow: boolean;
  /** Known to have exited with 0. */
  succeeded: boolean;
}

/** What a hook answers. At least one part is set, and none is empty. */
export interface HookReply {
  agent?: string;
  user?: string;
  /** Replaces the command's output. */
  output?: string;
}
