import type { Json } from '../core/json.js';
import type { Environment } from '../core/options.js';

/** What a running host passes to the commands, hooks and MCP servers that it starts. */
export interface HostRuntime {
  /** The same as its `Host`'s. */
  name: string;
  /** The environment variable that holds the id of the calling thread. */
  threadVariable: string;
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
  /** What to print at PreCompact, if the host passes that on to the model that summarises. */
  summaryPrompt?: string;
  /** It saves a summary only after the hooks of that compaction have run. */
  savesSummaryLate?: boolean;
  /** If it quits between a compaction and the next turn, it never runs that compaction's hook. */
  losesHookOnQuit?: boolean;
  /**
   * The variable that holds the host's process id. For a host that switches threads without telling its MCP servers.
   */
  pidVariable?: string;
  /** The variable that holds the folder in which the host was started. */
  projectVariable?: string;
  /** The names of the tools that run a command. */
  shellTools: string[];
  /** How the command in a hook's payload ended. Undefined if it is still running, or its output is not text. */
  readShellResult(payload: Json): { succeeded: boolean; outputFile?: string } | undefined;
}
