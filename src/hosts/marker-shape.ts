import { int, isObject, obj, type Json } from '../core/json.js';
import type { MemoryRecord } from '../core/records.js';

type Shape = Record<string, (value: unknown) => boolean>;

const isText = (value: unknown): boolean => typeof value === 'string';
const isCount = (value: unknown): boolean => (int(value) ?? -1) >= 0;
const isTime = (value: unknown): boolean => value === null || Math.abs(int(value) ?? Infinity) <= 8.64e15;
const optional =
  (test: Shape[string]) =>
  (value: unknown): boolean =>
    value === undefined || test(value);
const listOf =
  (test: Shape[string]) =>
  (value: unknown): boolean =>
    Array.isArray(value) && value.every((each) => test(each));
const fits =
  (shape: Shape) =>
  (value: unknown): boolean =>
    isObject(value) && Object.entries(shape).every(([name, test]) => test(value[name]));

/** A marker's records go into the store as they are, so every field that a reader of the store relies on is checked. */
const RECORD: Shape = { id: isId, at: isTime, externalId: optional(isText), expiredAt: (value) => value === undefined };
const isMessage = fits({
  ...RECORD,
  type: (value) => value === 'message',
  role: (value) => value === 'user',
  context: optional(fits({ kind: isText, text: isText })),
});
const isPart = (part: unknown): boolean =>
  fits({
    id: isId,
    label: isText,
    ...(obj(part).kind === 'opaque' ? { bytes: isCount } : { kind: (kind) => kind === 'text', text: isText }),
  })(part);
const isState = fits({
  ...RECORD,
  type: (value) => value === 'state',
  kind: (value) => value === 'opaque' || value === 'merged',
  digest: isText,
  bytes: isCount,
  window: optional(isCount),
  ...Object.fromEntries(['provider', 'model', 'compHash', 'hostVersion'].map((name) => [name, optional(isText)])),
  made: optional(
    fits({ sources: listOf(isId), of: optional(fits({ thread: fits({ host: isText, id: isText }), through: isId })) }),
  ),
  merge: optional(
    fits({
      leaves: listOf(isId),
      sources: listOf(isId),
      parts: listOf(isPart),
      omitted: listOf(fits({ source: isId, label: isText, reason: isText, text: isText })),
    }),
  ),
});

export function isId(value: unknown): value is string {
  return typeof value === 'string' && /^[0-9a-f]{32}$/.test(value);
}

export function isRecord(value: unknown): value is MemoryRecord & Json {
  return isMessage(value) || isState(value);
}

export function isMergedState(value: unknown): value is MemoryRecord & Json {
  return isRecord(value) && value.kind === 'merged' && isText(value.text) && value.merge !== undefined;
}
