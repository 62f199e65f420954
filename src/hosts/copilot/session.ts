import { recordId } from '../../core/ids.js';
import { str, type Json } from '../../core/json.js';
import type { CommandRecord } from '../../core/records.js';
import { parseTime } from '../../core/time.js';
import type { CopiedPart } from '../marker.js';
import type { Identity } from '../notes.js';
import type { Plan } from '../plan-file.js';

export const FORMAT_VERSION = 1;

/** What the reader must remember from one event to the next. It is saved in the cursor. */
export interface Session {
  thread: string;
  /** A fork begins with its source's events, which are older than this. */
  startedAt: number | null;
  cwd?: string;
  model?: string;
  version?: string;
  /** The ids of the latest messages in the user's role. A rewind deletes one of them and all that follows. */
  prompts: string[];
  calls: Call[];
  background: Background[];
  plan: Plan;
  /** Set while a summary is being written. The agent works on meanwhile, and that work is kept beside the summary. */
  compaction?: { keptFrom?: string };
  /** Set while reading the part of a clone that memoryctl wrote. */
  copy?: CopiedPart;
}

/** A tool call that waits for its result. */
export interface Call {
  id: string;
  name: string;
  /** `apply_patch` takes a string. */
  input: unknown;
  byUser?: true;
}

/** A command that has not been seen to end. */
export interface Background {
  shell: string;
  /** The subagent that started it. */
  agent?: string;
  record: CommandRecord;
  output: string;
}

export function newSession(thread: string): Session {
  return { thread, startedAt: null, prompts: [], calls: [], background: [], plan: {} };
}

/** An event keeps its id in a fork, which is how forks share records. Hand-written ids may not be unique. */
export function identify({ thread }: Session, event: Json): Identity {
  const id = str(event.id) ?? '';
  return { id: recordId('copilot', id.length >= 32 ? '' : thread, id), at: parseTime(event.timestamp), externalId: id };
}
