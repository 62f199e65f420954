import { MemoryctlError } from '../core/errors.js';
import type { ImportEvent } from '../core/events.js';
import { recordId } from '../core/ids.js';
import { str, type Json } from '../core/json.js';
import type { StateRecord } from '../core/records.js';
import { compactionId, opaqueState, textState } from '../core/state.js';
import { plainThread, type FileOptions } from './options.js';

/** Reads a Markdown or text summary. Line endings and surrounding blank lines do not affect its id. */
export function readSummary(text: string, options: FileOptions): ImportEvent[] {
  const unixText = text.replace(/\r\n?/g, '\n');
  const content = textState(unixText.replace(/^\s*\n/, '').trimEnd());
  return buildStateEvents({ ...content, id: recordId('summary', content.digest), at: null }, 'summary', options);
}

export function readCompactionItem(item: Json, options: FileOptions): ImportEvent[] {
  return buildStateEvents({ ...itemState(item, options), at: null }, 'item', options, JSON.stringify(item));
}

export function itemState(item: Json, options: FileOptions): Omit<StateRecord, 'at'> {
  const content = opaqueState(str(item.encrypted_content));
  if (content.kind !== 'opaque')
    throw new MemoryctlError(`${options.name}: the compaction item has no "encrypted_content".`);
  const externalId = str(item.id);
  return { ...content, id: compactionId(externalId ?? '', content.digest), externalId };
}

function buildStateEvents(
  state: StateRecord,
  prefix: string,
  { at, thread }: FileOptions,
  original?: string,
): ImportEvent[] {
  const record = { ...state, at: at ?? null };
  return [
    plainThread(thread ?? `${prefix}-${state.id.slice(0, 8)}`),
    { type: 'record', record, original, redate: at !== undefined, loose: true },
  ];
}
