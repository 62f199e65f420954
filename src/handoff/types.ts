import type { ThreadOption } from '../core/options.js';
import type { OmittedItem } from '../core/records.js';
import type { Part } from '../threads/types.js';
import type { CodexOptions } from './codex/app-server-session.js';

export interface CloneOptions extends ThreadOption {
  /** The host to write for. Default: the source thread's. */
  to?: string;
  /** The receiver's own thread. Its messages and state are carried too, and its state comes last. */
  as?: string;
  /** Tokens for all the clone's text. */
  cloneBudget?: number;
  /** Leave secrets in a clone for another host. */
  unmasked?: boolean;
}

export interface MergeOptions extends CloneOptions, CodexOptions {
  /** Have the user's Codex compact the parts into one opaque state. This spends its quota. */
  fold?: boolean;
  /** Tokens for the merged text. */
  budget?: number;
  /** Do not add the states between the named ones. */
  only?: boolean;
  /** False: store the merge, and write no clone. */
  clone?: boolean;
  /** Store and write nothing. */
  dryRun?: boolean;
}

export interface Clone {
  host: string;
  id: string;
  path: string;
  /** The shell command that resumes it. */
  resume: string;
  /** The same clone was there already, unused. */
  reused: boolean;
  /** Its secrets were masked, since its content comes from another host. */
  masked: boolean;
  messages: number;
  omittedMessages: number;
  laterTurns: number;
  /** The opaque parts that this host cannot read, and got as a digest. */
  digested: string[];
  /** The thread whose identity the agent takes on; null if it is told that all its memory is from others. */
  continues: { host: string; id: string } | null;
}

export interface Merge {
  ref: string;
  sources: string[];
  parts: Part[];
  text: string;
  /** How many items were left out, and how many for each reason. `show --omitted` lists them. */
  omitted: number;
  omittedBy: Partial<Record<OmittedItem['reason'], number>>;
  restored: number;
  budget: number;
  /** The thread that holds all the sources, if one does. */
  thread: { host: string; id: string } | null;
  clone: Clone | null;
  /** After a fold, `ref` is the new opaque state, and this is the merge that went into it. */
  unfolded?: Pick<Merge, 'ref' | 'parts' | 'text'>;
}
