import type { MemoryRecord, ThreadKey } from './records.js';

/** The events that a reader yields. Each applies to the thread named by the most recent `thread` event. */
export type ImportEvent = ThreadEvent | RecordEvent | UndoEvent | InheritEvent | SkipEvent | WarningEvent;

/** Selects the thread that the following events apply to, and updates its metadata. */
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
  /** The record may be an incomplete copy from a clone or a fork, so it never overwrites a stored one. */
  secondhand?: boolean;
  /** The user supplied the record's time, so it replaces a stored one. */
  redate?: boolean;
  /** The state was imported from a file of its own, so it is sorted into the thread by its number or time. */
  loose?: boolean;
  /** Set when the user chose the record's id: the line to report if another record already has that id. */
  line?: Omit<SkippedLine, 'reason'>;
}

/** Undoes the entries from record `from` up to, not including, record `until`; `redo` brings them back. */
export interface UndoEvent {
  type: 'undo' | 'redo';
  from: string;
  /** Absent: to the end of the thread. */
  until?: string;
}

/** The thread continues another one, and starts with that thread's history up to and including `record`. */
export interface InheritEvent {
  type: 'inherit';
  record: string;
  /** Absent if the transcript does not name it. The thread that holds `record` and its history is then used. */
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

/** A problem to report that did not cause a line to be skipped. */
export interface WarningEvent {
  type: 'warning';
  /** Set where a caller treats the warning apart from the others. */
  kind?: 'unfinished-line';
  message: string;
}
