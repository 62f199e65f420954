import type { MemoryRecord, ThreadKey } from './records.js';

/** What a reader tells the store. Every event applies to the thread that the last `thread` event named. */
export type ImportEvent = ThreadEvent | RecordEvent | UndoEvent | InheritEvent | SkipEvent | WarningEvent;

/** Names the thread that follows, and adds to what is known of it. */
export interface ThreadEvent extends ThreadKey, ThreadFacts {
  type: 'thread';
  /** For a bundle: the thread that it was made from. */
  sender?: ThreadKey;
}

export interface ThreadFacts {
  cwd?: string;
  /** A title that the user or the host gave it. */
  title?: string;
  /** For a subagent: the id of the thread that started it. */
  parent?: string;
  provider?: string;
  /** The git branch that the host last recorded. */
  branch?: string;
  /** A program started it, such as a plugin through the host's SDK, and not a person at a prompt. */
  automated?: boolean;
  /** For a clone: the id of the merged state that it was given. */
  cloneOf?: string;
}

export interface RecordEvent {
  type: 'record';
  record: MemoryRecord;
  /** A command's output, an edit's patch, a tool's result, or an opaque state's item as JSON. */
  original?: string;
  /** The record was already undone when it was read. */
  undone?: boolean;
  /** It may be a clone's or a fork's poorer copy of the record, so it never corrects a stored one. */
  secondhand?: boolean;
  /** The user supplied the record's time, so it replaces a stored one. */
  redate?: boolean;
  /** A state that came on its own: it takes its place among the thread's states by number or time. */
  loose?: boolean;
  /** The user chose the record's id. If another record has it already, this line is reported. */
  line?: Omit<SkippedLine, 'reason'>;
}

/** Undoes the entries from record `from` up to, not including, record `until`; `redo` brings them back. */
export interface UndoEvent {
  type: 'undo' | 'redo';
  from: string;
  /** Absent: to the end of the thread. */
  until?: string;
}

/** The thread continues another one, whose live history through `record` goes before its own. */
export interface InheritEvent {
  type: 'inherit';
  record: string;
  /** Absent when the transcript does not say: then it is whichever thread holds `record` and what came before. */
  thread?: ThreadKey;
}

export interface SkippedLine {
  file: string;
  line: number;
  reason: string;
}

export interface SkipEvent extends SkippedLine {
  type: 'skip';
}

/** Something to tell the user that cost no line. */
export interface WarningEvent {
  type: 'warning';
  message: string;
}
