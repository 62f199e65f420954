import type { Json } from '../../core/json.js';
import type { GoalStatus } from '../../core/records.js';

/** One session, from the database or from an export. */
export interface Session extends Messages {
  cwd?: string;
  title?: string;
  parent?: string;
  version?: string;
  /** OpenCode's data folder, which holds long outputs. */
  dataFolder?: string;
  /** An undo that can still be taken back: `{messageID, partID?}`. The next prompt deletes those rows. */
  revert: Json;
  /** It was started by `opencode run` of version 1, with no user present. */
  unattended?: boolean;
  /** OpenCode 1 put messages in the table of its experimental server routes, which is not read. */
  hasUnreadRows?: boolean;
  /** The last `/goal`, if it is no longer pursued. `since` is when the agent was last told to pursue it. */
  endedGoal?: { objective: string; status: GoalStatus; since: number; at: number };
}

export interface Messages {
  /** Every message, in order. */
  outline: MessageHead[];
  /** The messages from an index of the outline on. */
  messagesFrom(index: number): Iterable<Message>;
}

export interface MessageHead {
  id: string;
  created: number;
}

/** In the shape of OpenCode 1. Those of OpenCode 2 are converted to it, so that a record has one id in both. */
export interface Message extends MessageHead {
  info: Json;
  parts: Json[];
  /** What is wrong with each of its rows that cannot be read. */
  broken: string[];
}
