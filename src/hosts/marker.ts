import type { ClonePlan } from '../core/clone.js';
import type { ImportEvent } from '../core/events.js';
import { int, isObject, obj, objects, str, type Json } from '../core/json.js';
import type { MessageRecord, ThreadKey } from '../core/records.js';
import { isId, isMergedState, isRecord } from './marker-shape.js';
import { readUserText } from './user-text.js';

/** The messages that memoryctl wrote into a clone, as a reader collects them. */
export interface CopiedPart {
  marker: Json;
  contents: string[];
}

/**
 * A clone carries a marker that says which records its copied part stands for. The texts of those records are in
 * the clone itself, so the marker holds only the rest.
 */
export function buildMarker(plan: ClonePlan): Json {
  const copied = plan.items.flatMap((each, index) =>
    'record' in each ? [{ index, record: { ...each.record, text: undefined } }] : [],
  );
  return { version: 1, items: plan.items.length, source: plan.source, state: plan.state, copied };
}

/** Whether this is a marker that this version can use. */
export function isMarker(value: unknown): value is Json {
  return isObject(value) && value.version === 1 && isMergedState(value.state);
}

/** The events that stand for a clone's copied part. `contents` holds the text or item of each thing in it. */
export function* readCopiedPart(marker: Json, thread: ThreadKey, contents: string[]): Generator<ImportEvent, void> {
  if (!isMergedState(marker.state)) return;
  yield { type: 'thread', ...thread, cloneOf: marker.state.id };
  const source = obj(marker.source);
  const [host, id, through] = [str(obj(source.thread).host), str(obj(source.thread).id), source.through];
  if (host && id && isId(through)) yield { type: 'inherit', record: through, thread: { host, id } };
  // With a line lost, the contents no longer pair with the records.
  for (const { index, record } of contents.length === marker.items ? objects(marker.copied) : []) {
    const content = contents[int(index) ?? -1];
    if (content === undefined || !isRecord(record)) continue;
    if (record.type === 'message') yield* readCopiedMessage({ ...record, text: content });
    if (record.type === 'state') yield { type: 'record', record: { ...record, text: '' }, original: content };
  }
  yield { type: 'record', record: marker.state };
}

/** A clone of an earlier release can hold a message that was never the user's. */
function readCopiedMessage(record: MessageRecord): ImportEvent[] {
  const { id, at, externalId, text } = record;
  const [first] = record.role === 'user' && !record.context ? readUserText({ id, at, externalId }, text) : [];
  return [{ type: 'record', record: { ...(first?.record ?? record), copy: record.copy }, secondhand: true }];
}
