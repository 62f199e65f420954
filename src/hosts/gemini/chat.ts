import type { UndoEvent } from '../../core/events.js';
import type { Json } from '../../core/json.js';
import type { CopiedPart } from '../marker.js';
import type { Plan } from '../plan-file.js';
import { hashOpening, extractUserText } from './parts.js';

/** What the reader must remember from one change to the next. It is saved in the cursor. */
export interface Chat {
  thread: string;
  cwd?: string;
  subagent?: boolean;
  model?: string;
  plan: Plan;
  /** The messages that the model has now, in order. */
  context: ContextEntry[];
  /** Tool calls that are only parts of a message, and wait for their results. */
  calls: Json[];
  /** Whether a `$` operation has been read. Messages before the first one were copied in, so none is a repeat. */
  changed?: boolean;
  /** The messages that come now repeat those that a compaction kept. */
  inTail?: boolean;
  /** Set while the history is being rewritten. `known` means that the current turn is in `before`. */
  replay?: { before: ContextEntry[]; known: boolean };
  /** Set while reading the part of a clone that memoryctl wrote. */
  copy?: CopiedPart;
}

export interface ContextEntry {
  id: string;
  /** The first record that the message gave. */
  record?: string;
  /** `turn` is the user's message or command. `copy` was read before, under another id or in another thread. */
  kind?: 'turn' | 'state' | 'copy';
  /** A hash of a user message's first part, to recognise it under another id. */
  opening?: string;
}

export function newChat(thread: string): Chat {
  return { thread, plan: {}, context: [], calls: [] };
}

export function toContextEntry(message: Json, kind: ContextEntry['kind'], record?: string): ContextEntry {
  return { id: String(message.id), kind, record, opening: hashOpening(message) };
}

/** The entries for the messages that a compaction kept, matched to the most recent turns. */
export function listKeptEntries(chat: Chat, tail: Json[]): ContextEntry[] {
  const turns = chat.context.filter(({ kind, record }) => record && (kind === 'turn' || kind === 'copy'));
  const entries = tail.map((message) => toContextEntry(message, 'copy'));
  for (const [index, entry] of [...entries.entries()].reverse()) {
    if (!extractUserText(tail[index] ?? {})) continue;
    // One message can stand for several that were joined.
    entry.record = turns.splice(turns.findLastIndex(({ opening }) => opening === entry.opening))[0]?.record;
  }
  return entries;
}

/** Adds a message of a rewritten history to the context if its turn was read before. Returns whether it was. */
export function takeRepeat({ replay, context }: Chat, message: Json): boolean {
  if (!replay) return false;
  const opening = hashOpening(message);
  const index = opening ? replay.before.findIndex((entry) => entry.opening === opening) : -1;
  if (opening) replay.known = index >= 0;
  const original = replay.before.splice(0, index + 1).at(-1);
  if (replay.known) context.push(toContextEntry(message, original?.kind ?? 'copy', original?.record));
  return replay.known;
}

/** Undoes a message and all that came after it. A kept message lies before the summary, which stays. */
export function* rewind(chat: Chat, id: string): Generator<UndoEvent, void> {
  const index = chat.context.findIndex((entry) => entry.id === id);
  const state = chat.context.find(({ kind }) => kind === 'state')?.record;
  const removed = index < 0 ? [] : chat.context.splice(index).filter(({ record }) => record !== undefined);
  const kept = removed.find(({ kind }) => kind === 'copy')?.record;
  const later = removed.find(({ kind }) => kind !== 'copy')?.record;
  if (kept && state) yield { type: 'undo', from: kept, until: state };
  if (later) yield { type: 'undo', from: later };
}
