import { z } from 'zod';
import type { Json } from '../core/json.js';
import type { MemoryRecord } from '../core/records.js';

const ID = /^[0-9a-f]{32}$/;
const MAX_TIME = 8.64e15;

/** Built on first use, so that zod is loaded only when a clone's marker is read. */
let recordSchema: z.ZodType | undefined;

export function isId(value: unknown): value is string {
  return typeof value === 'string' && ID.test(value);
}

export function isRecord(value: unknown): value is MemoryRecord & Json {
  recordSchema ??= buildRecordSchema();
  return recordSchema.safeParse(value).success;
}

export function isMergedState(value: unknown): value is MemoryRecord & Json {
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
