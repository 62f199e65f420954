/**
 * A pin is a note in a thread of pins, so it is searched, backed up and forgotten like any record. It never changes.
 * Replacing or removing it adds an `unpin` note, so that restoring an older backup cannot bring it back.
 */
import { randomUUID } from 'node:crypto';
import { recordId } from '../core/ids.js';
import { PINS_HOST, type MemoryRecord, type NoteRecord, type PinAuthor } from '../core/records.js';
import { appendEntry } from './entries.js';
import { isForgotten } from './forgotten.js';
import { fromRow, insertRecord, recordById, recordByKey, type Derived, type RecordRow } from './records.js';
import type { Store } from './store.js';
import { listThreadKeys } from './thread-keys.js';
import { attachThread, listStoredThreads, listWorkspaces, saveThread, summariseThread } from './threads.js';

export interface Pin extends NoteRecord {
  kind: 'pin';
  by: PinAuthor;
}

/** How a pin ended. */
export interface PinEnd {
  at: number | null;
  /** The id of the pin that replaced it. Absent if it was removed. */
  replacement?: string;
}

export function isPin(record: MemoryRecord): record is Pin {
  return record.type === 'note' && record.kind === 'pin';
}

/** Whether any project has or had a pin. */
export function hasPins(store: Store): boolean {
  return store.get("SELECT 1 FROM records WHERE tag = 'pin' LIMIT 1") !== undefined;
}

/** The live pins of a workspace's project, oldest first. Their text is not masked. */
export function listPins(store: Store, workspace: string): Pin[] {
  return listEveryPin(store, [workspace]).filter(({ id }) => !findPinEnd(store, id));
}

/** The live pins of the project that a thread belongs to, oldest first. */
export function listThreadPins(store: Store, thread: number): Pin[] {
  return listEveryPin(store, listWorkspaces(store, thread)).filter(({ id }) => !findPinEnd(store, id));
}

/** The pins of these workspaces' projects, with the replaced and removed ones, oldest first. */
export function listEveryPin(store: Store, workspaces: string[]): Pin[] {
  const rows = store.all<RecordRow & { thread: number }>(
    `SELECT thread, records.* FROM records CROSS JOIN entries ON record = records.key CROSS JOIN threads ON threads.key = thread
     WHERE tag = 'pin' AND host = '${PINS_HOST}' ORDER BY at, records.key`,
  );
  if (rows.length === 0) return [];
  const threads = new Set(workspaces.flatMap((workspace) => listThreadKeys(store, workspace)));
  return rows.filter(({ thread }) => threads.has(thread)).map((row) => fromRow(row).record as Pin);
}

export function findPinEnd(store: Store, id: string): PinEnd | undefined {
  const note = recordById(store, endId(id))?.record;
  // A bundle chooses the ids of its records, but not this kind.
  return note?.type === 'note' && note.kind === 'unpin' ? { at: note.at, replacement: note.about?.[0] } : undefined;
}

/** Of the pins that came in a handoff, those that are neither among the receiver's `own` nor ended or forgotten. */
export function dropKnownPins<P extends { id: string }>(store: Store, received: P[], own: Pin[]): P[] {
  return received.filter(
    ({ id }) => !own.some((pin) => pin.id === id) && !findPinEnd(store, id) && !isForgotten(store, id),
  );
}

/** Call inside a transaction. Each folder has its own thread of pins, so that `exclude` applies to it as to others. */
export function savePin(store: Store, pin: Pin, derived: Derived, place: { workspace: string; cwd: string }): Pin {
  const { workspace, cwd } = place;
  const thread =
    listStoredThreads(store, workspace).find((each) => each.kind === 'pins' && each.cwd === cwd) ??
    saveThread(store, { host: PINS_HOST, id: randomUUID() }, { cwd, parent: '', title: 'Pins' });
  const key = insertRecord(store, pin, null, derived) as number;
  appendEntry(store, thread.key, key);
  summariseThread(store, thread.key);
  attachThread(store, thread.key, workspace);
  // As stored: without any secret that was forgotten.
  return recordByKey(store, key).record as Pin;
}

/** Call inside a transaction. The note belongs to no thread, and is found by the pin's id alone. */
export function endPin(store: Store, id: string, { at, replacement }: PinEnd): void {
  const about = replacement === undefined ? undefined : [replacement];
  const note: NoteRecord = { type: 'note', kind: 'unpin', id: endId(id), at, text: '', about };
  insertRecord(store, note, null, { verdict: null, words: null, urgency: null });
}

function endId(pin: string): string {
  return recordId('unpin', pin);
}
