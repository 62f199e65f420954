/** A newer reader extracts more from a transcript, and some of that can repeat forgotten records. */
import type { ImportEvent, RecordEvent } from '../core/events.js';
import type { ThreadKey } from '../core/records.js';
import {
  addTombstone,
  hasTombstones,
  isForgotten,
  threadTombstoneId,
  findTombstone,
  type Tombstone,
} from '../store/forgotten.js';
import { keyOfRecord } from '../store/records.js';
import type { Store } from '../store/store.js';

/** A shorter line says too little to be a copy. */
const MIN_LINE_LENGTH = 16;

/**
 * Forgets, under the same cause, each record that the store has never had and that comes from the same line of the
 * transcript as a forgotten one. So too each new note that shares a line of text with a forgotten message or note,
 * as a plan does with the edit that wrote it.
 */
export function forgetNewCopies(store: Store, thread: ThreadKey, read: () => Iterable<ImportEvent>): void {
  if (!hasTombstones(store) || isForgotten(store, threadTombstoneId(thread))) return;
  const forgotten = new Map<string, Tombstone>();
  for (const event of read()) {
    if (event.type !== 'record') continue;
    const tombstone = findTombstone(store, event.record.id);
    if (tombstone) for (const key of [...sourceLineKeys(event), ...textLineKeys(event)]) forgotten.set(key, tombstone);
  }
  if (forgotten.size === 0) return;
  const copies: Tombstone[] = [];
  for (const event of read()) {
    if (event.type !== 'record' || keyOfRecord(store, event.record.id) !== undefined) continue;
    const keys = [...sourceLineKeys(event), ...(event.record.type === 'note' ? textLineKeys(event) : [])];
    const original = keys.map((key) => forgotten.get(key)).find(Boolean);
    if (original) copies.push({ ...original, id: event.record.id });
  }
  store.write(() => copies.forEach((copy) => addTombstone(store, copy)));
}

function sourceLineKeys({ record }: RecordEvent): string[] {
  return record.at === null || record.type === 'command' ? [] : [`${record.at}\n${record.externalId}`];
}

function textLineKeys({ record, original = '' }: RecordEvent): string[] {
  if (record.type !== 'message' && record.type !== 'note') return [];
  const lines = `${record.text}\n${original}`.split('\n').map((line) => line.replace(/^[-+\s]+/, '').trimEnd());
  return lines.filter((line) => line.length >= MIN_LINE_LENGTH);
}
