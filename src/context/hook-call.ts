import type { ThreadKey } from '../core/records.js';

/** How long a hook waits for another writer of the store. */
export const HOOK_BUSY_TIMEOUT_MS = 1500;

/**
 * The most that one hook gives an agent. Claude Code accepts 10,000 characters and Codex 2,500 tokens; longer output is
 * saved to a file, and the model sees only its name.
 */
export const MAX_NOTICE_BYTES = 9600;

/** The event with which `doctor` tries a hook. No host sends it. */
export const PROBE_EVENT = 'MemoryctlProbe';

/** Where a hook was called. */
export interface HookCall {
  thread: ThreadKey;
  /** Absent for a thread that the host does not save. */
  transcript?: string;
  cwd: string;
}

/** A hook's messages for the agent and for the user. */
export interface Notice {
  agent?: string;
  user?: string;
}
