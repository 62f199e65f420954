import type { ClonePlan } from '../core/clone.js';
import type { ImportEvent } from '../core/events.js';
import { int, isObject, obj, objects, str, type Json } from '../core/json.js';
import type { MemoryRecord, ThreadKey } from '../core/records.js';

/**
 * A clone carries a marker that says which records its copied part stands for. The texts of those records are in
 * the clone itself, so the marker holds only the rest.
 */
export function markerOf(plan: ClonePlan): Json {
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
export function* copiedEvents(marker: Json, thread: ThreadKey, contents: string[]): Generator<ImportEvent, void> {
  if (!isMergedState(marker.state)) return;
  yield { type: 'thread', ...thread, cloneOf: marker.state.id };
  const source = obj(marker.source);
  const [host, id, through] = [str(obj(source.thread).host), str(obj(source.thread).id), source.through];
  if (host && id && isId(through)) yield { type: 'inherit', record: through, thread: { host, id } };
  // With a line lost, the contents no longer pair with the records.
  for (const { index, record } of contents.length === marker.items ? objects(marker.copied) : []) {
    const content = contents[int(index) ?? -1];
    if (content === undefined || !isRecord(record)) continue;
    if (record.type === 'message') yield { type: 'record', record: { ...record, text: content } };
    if (record.type === 'state') yield { type: 'record', record: { ...record, text: '' }, original: content };
  }
  yield { type: 'record', record: marker.state };
}

function isId(value: unknown): value is string {
  return typeof value === 'string' && /^[0-9a-f]{32}$/.test(value);
}

function isRecord(value: unknown): value is MemoryRecord & Json {
  if (!isObject(value) || !isId(value.id) || (value.at !== null && int(value.at) === undefined)) return false;
  return value.type === 'state' ? typeof value.digest === 'string' : value.type === 'message' && value.role === 'user';
}

function isMergedState(value: unknown): value is MemoryRecord & Json {
  if (!isRecord(value) || value.kind !== 'merged' || typeof value.text !== 'string') return false;
  const { leaves, sources, parts, omitted } = obj(value.merge);
  const all = (list: unknown, test: (each: unknown) => boolean): boolean => Array.isArray(list) && list.every(test);
  return all(leaves, isId) && all(sources, isId) && all(parts, (part) => isId(obj(part).id)) && all(omitted, isObject);
}
