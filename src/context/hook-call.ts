import type { ThreadKey } from '../core/records.js';

/** How long a hook waits for another writer of the store. */
export const HOOK_BUSY_TIMEOUT_MS = 1500;

/** The event with which `doctor` tries a hook. No host sends it. */
export const PROBE_EVENT = 'MemoryctlProbe';

/** Where a hook was called. */
export interface HookCall {
  thread: ThreadKey;
  /** Absent for a thread that the host does not save. */
  transcript?: string;
  cwd: string;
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

/** A hook's messages for the agent and for the user. */
export interface Notice {
  agent?: string;
  user?: string;
}
