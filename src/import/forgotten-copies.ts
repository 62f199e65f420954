/** A newer reader takes more from a transcript, and some of that repeats what the user has had forgotten. */
import type { ImportEvent, RecordEvent } from '../core/events.js';
import type { ThreadKey } from '../core/records.js';
import {
  addTombstone,
  hasTombstones,
  isForgotten,
  threadTombstoneId,
  tombstoneOf,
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
    const tombstone = tombstoneOf(store, event.record.id);
    if (tombstone) for (const trace of [...traceSource(event), ...traceText(event)]) forgotten.set(trace, tombstone);
  }
  if (forgotten.size === 0) return;
  const copies: Tombstone[] = [];
  for (const event of read()) {
    if (event.type !== 'record' || keyOfRecord(store, event.record.id) !== undefined) continue;
    const traces = [...traceSource(event), ...(event.record.type === 'note' ? traceText(event) : [])];
    const original = traces.map((trace) => forgotten.get(trace)).find(Boolean);
    if (original) copies.push({ ...original, id: event.record.id });
  }
  store.write(() => copies.forEach((copy) => addTombstone(store, copy)));
}

function traceSource({ record }: RecordEvent): string[] {
  return record.at === null || record.type === 'command' ? [] : [`${record.at}\n${record.externalId}`];
}

function traceText({ record, original = '' }: RecordEvent): string[] {
  if (record.type !== 'message' && record.type !== 'note') return [];
  const lines = `${record.text}\n${original}`.split('\n').map((line) => line.replace(/^[-+\s]+/, '').trimEnd());
  return lines.filter((line) => line.length >= MIN_LINE_LENGTH);
}
