import type { Json } from '../../core/json.js';

/** One session, from the database or from an export. */
export interface Session {
  cwd?: string;
  title?: string;
  parent?: string;
  version?: string;
  /** The folder that holds long outputs. */
  outputs?: string;
  /** An undo that can still be taken back: `{messageID, partID?}`. The next prompt deletes those rows. */
  revert: Json;
  /** It has messages in the table of OpenCode's newer server routes, which is not read. */
  hasNewerRows: boolean;
  /** Every message, in order. */
  outline: { id: string; created: number }[];
  /** The messages from an index of the outline on. */
  messagesFrom(index: number): Iterable<Message>;
  close(): void;
}

export interface Message {
  id: string;
  created: number;
  info: Json;
  parts: Json[];
  /** What is wrong with each of its rows that cannot be read. */
  broken: string[];
}
