import type { Json } from '../core/json.js';
import type { Environment } from '../io/files.js';

/** How a running host deals with the commands, hooks and MCP servers that it starts. */
export interface HostRuntime {
  /** The same as its `Host`'s. */
  name: string;
  /** The variable in which it tells a command which thread runs it. */
  threadVariable: string;
  /** The key of an MCP call's `_meta` that names the thread. */
  mcpThreadKey?: string;
  /** Its sandbox closes the store to a command, but leaves it a temporary folder that is seen outside. */
  sandbox?: {
    /** Any of these shows that the host started the command. */
    variables: string[];
    /** The temporary folders that it gives in place of the user's. */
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
  /** Holds its process id. For a host that changes threads without telling its MCP servers. */
  pidVariable?: string;
  /** Holds the folder in which it was started. */
  projectVariable?: string;
  /** The names of the tools that run a command. */
  shellTools: string[];
  /** What a payload says of a command's end. Undefined if it has not ended, or its output is not text. */
  readShellResult(payload: Json): { succeeded: boolean; outputFile?: string } | undefined;
}
