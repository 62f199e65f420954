import { z } from 'zod';
import type { ClonePlan } from '../core/clone.js';
import type { ImportEvent } from '../core/events.js';
import { int, isObject, obj, objects, str, type Json } from '../core/json.js';
import type { MemoryRecord, MessageRecord, ThreadKey } from '../core/records.js';
import type { Events } from './lines.js';
import { readUserText } from './user-text.js';

const ID = /^[0-9a-f]{32}$/;
const MAX_TIME = 8.64e15;

/** Built on first use, so that zod is loaded only when a clone's marker is read. */
let recordSchema: z.ZodType | undefined;

/** The messages that memoryctl wrote into a clone, as a reader collects them. */
export interface CopiedPart {
  marker: Json;
  contents: string[];
}

/**
 * A marker is the metadata in a clone that maps its messages to the records they were copied from. It leaves out the
 * records' texts, which are in the messages.
 */
export function buildMarker(plan: ClonePlan): Json {
  const copied = plan.items.flatMap((each, index) =>
    'record' in each ? [{ index, record: { ...each.record, text: undefined } }] : [],
  );
  return { version: 1, items: plan.items.length, source: plan.source, state: plan.state, copied };
}

export function isMarker(value: unknown): value is Json {
  return isObject(value) && value.version === 1 && isMergedState(value.state);
}

/** The events for a clone's copied part. `contents` holds the text or encrypted item of each message, in order. */
export function* readCopiedPart(marker: Json, thread: ThreadKey, contents: string[]): Events {
  if (!isMergedState(marker.state)) return;
  yield { type: 'thread', ...thread, cloneOf: marker.state.id };
  const source = obj(marker.source);
  const [host, id, through] = [str(obj(source.thread).host), str(obj(source.thread).id), str(source.through)];
  if (host && id && through && ID.test(through)) yield { type: 'inherit', record: through, thread: { host, id } };
  // If a line is missing, the contents cannot be matched to the records by index.
  for (const { index, record } of contents.length === marker.items ? objects(marker.copied) : []) {
    const content = contents[int(index) ?? -1];
    if (content === undefined || !isRecord(record)) continue;
    if (record.type === 'message') yield* readCopiedMessage({ ...record, text: content });
    if (record.type === 'state') yield { type: 'record', record: { ...record, text: '' }, original: content };
  }
  yield { type: 'record', record: marker.state };
}

/** Classifies the message again, since an earlier release could copy a host's notice as the user's. */
function readCopiedMessage(record: MessageRecord): ImportEvent[] {
  const { id, at, externalId, text } = record;
  const [first] = record.role === 'user' && !record.context ? readUserText({ id, at, externalId }, text) : [];
  return [{ type: 'record', record: { ...(first?.record ?? record), copy: record.copy }, secondhand: true }];
}

function isRecord(value: unknown): value is MemoryRecord & Json {
  recordSchema ??= buildRecordSchema();
  return recordSchema.safeParse(value).success;
}

function isMergedState(value: unknown): value is MemoryRecord & Json {
  return isRecord(value) && value.kind === 'merged' && typeof value.text === 'string' && value.merge !== undefined;
}

/** A marker's records go into the store as they are, so every field that a reader of the store relies on is checked. */
function buildRecordSchema(): z.ZodType {
  const [text, id, count] = [z.string(), z.string().regex(ID), z.int().nonnegative()];
  const record = z.object({
    id,
    at: z.int().min(-MAX_TIME).max(MAX_TIME).nullable(),
    externalId: text.optional(),
    expiredAt: z.never().optional(),
  });
  const message = record.extend({
    type: z.literal('message'),
    role: z.literal('user'),
    context: z.object({ kind: text, text }).optional(),
  });
  const part = z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('opaque'), id, label: text, bytes: count }),
    z.object({ kind: z.literal('text'), id, label: text, text }),
  ]);
  const made = z.object({
    sources: z.array(id),
    of: z.object({ thread: z.object({ host: text, id: text }), through: id }).optional(),
  });
  const merge = z.object({
    leaves: z.array(id),
    sources: z.array(id),
    parts: z.array(part),
    omitted: z.array(z.object({ source: id, label: text, reason: text, text })),
  });
  const state = record.extend({
    type: z.literal('state'),
    kind: z.enum(['opaque', 'merged']),
    digest: text,
    bytes: count,
    window: count.optional(),
    provider: text.optional(),
    model: text.optional(),
    compHash: text.optional(),
    hostVersion: text.optional(),
    made: made.optional(),
    merge: merge.optional(),
  });
  return z.discriminatedUnion('type', [message, state]);
}
