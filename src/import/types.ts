import type { SkippedLine } from '../core/events.js';
import type { ThreadOption } from '../core/options.js';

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
