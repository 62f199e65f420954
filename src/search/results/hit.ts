import type { MemoryRecord } from '../../core/records.js';
import type { Freshness } from '../../evidence/freshness.js';

/** One record that a search found. */
export interface Hit {
  ref: string;
  type: MemoryRecord['type'];
  /** `user`, `assistant`, `command`, `state`, or a note's kind. */
  kind: string;
  /** The passage that matched. For a command, the command line comes first. */
  text: string;
  at: string | null;
  host: string;
  thread: string;
  externalId: string | null;
  freshness: Freshness;
  /** A state's own label; for another record, that of the first state after it. */
  state: string | null;
  /** The record is on a branch that was rewound or reverted. */
  undone: boolean;
  /** For a short reply: the message that it answered. */
  repliedTo?: string;
  command?: { exitCode: number | null; failed: boolean; status: string; fixed: boolean; runs: number };
}
