import type { UndoEvent } from '../../core/events.js';
import type { Json } from '../../core/json.js';

/** What the reader must remember from one change to the next. It is saved in the cursor. */
export interface Chat {
  thread: string;
  cwd?: string;
  subagent?: boolean;
  model?: string;
  /** The messages that the model has now, in order. */
  context: Mark[];
  /** Tool calls that are only parts of a message, and wait for their results. */
  calls: Json[];
  /** The file has had a change. Until then its messages were copied into it, and none of them is a repeat. */
  changed?: boolean;
  /** The messages that come now repeat those that a compaction kept. */
  inTail?: boolean;
  /** Set while reading the part of a clone that memoryctl wrote. */
  copy?: { marker: Json; contents: string[] };
}

export interface Mark {
  id: string;
  /** The first record that the message gave. */
  record?: string;
  /** `turn` is the user's message or command. `copy` was read before, under another id or in another thread. */
  kind?: 'turn' | 'state' | 'copy';
}

export function newChat(thread: string): Chat {
  return { thread, context: [], calls: [] };
}

/** Undoes a message and all that came after it. A kept message lies before the summary, which stays. */
export function* rewind(chat: Chat, id: string): Generator<UndoEvent, void> {
  const index = chat.context.findIndex((mark) => mark.id === id);
  const state = chat.context.find(({ kind }) => kind === 'state')?.record;
  const removed = index < 0 ? [] : chat.context.splice(index).filter(({ record }) => record !== undefined);
  const kept = removed.find(({ kind }) => kind === 'copy')?.record;
  const later = removed.find(({ kind }) => kind !== 'copy')?.record;
  if (kept && state) yield { type: 'undo', from: kept, until: state };
  if (later) yield { type: 'undo', from: later };
}
