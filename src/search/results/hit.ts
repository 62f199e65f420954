import type { PinInfo } from '../../core/pins.js';
import type { MemoryRecord } from '../../core/records.js';
import type { Freshness } from '../../evidence/freshness.js';

/** A quoted part of one record. */
export interface Passage {
  ref: string;
  /** `user`, `assistant`, `command`, `state`, or a note's kind. */
  kind: string;
  /**
   * `match` for a record that the query found, `request` and `conclusion` for the two ends of its turn, and `later` for
   * a later turn's message on the same point.
   */
  relation: 'match' | 'request' | 'conclusion' | 'later';
  /** "…" marks each gap. For a command, the first line is the command line. */
  text: string;
  /** For a short reply: the message that it answered. */
  repliedTo?: string;
  command?: { exitCode: number | null; failed: boolean; status: string; fixed: boolean; runs: number };
  /** For a command. */
  freshness?: Freshness;
}

/** One result of a search: a record, with what its turn and later turns add to it. */
export interface Hit extends Pick<Passage, 'ref' | 'kind' | 'repliedTo' | 'command'> {
  type: MemoryRecord['type'];
  /** All the passages as one text. Each but the first follows a line that says whose it is. */
  text: string;
  /** The first is from the record itself. */
  passages: Passage[];
  /** The refs of the turn's other matches, which are not quoted. */
  more: string[];
  /** The ref of a later message on the same point, which may have changed it. It is quoted here or in another result. */
  later?: string;
  at: string | null;
  host: string;
  thread: string;
  /** The thread's title, or else the start of its first request. */
  subject: string;
  externalId: string | null;
  freshness: Freshness;
  /** A state's own label; for another record, that of the first state after it. */
  state: string | null;
  /** The record is on a branch that was rewound or reverted. */
  undone: boolean;
  /** For a pin: whose it is, and whether it still holds. */
  pin?: PinInfo;
}

/** The results of one query. */
export interface Results {
  results: Hit[];
  /** How many records matched: all of them for a phrase or a pattern, else at least so many. */
  matches: number;
  /** Which words no record has or were respelt, and what could not be searched. */
  note?: string;
}
