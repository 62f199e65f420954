import type { Context } from '../../context/context.js';
import type { RecordEvent } from '../../core/events.js';
import type { Provenance, StateRecord } from '../../core/records.js';
import { derive } from '../../search/indexing/searchable.js';
import { packBlob } from '../../store/blobs.js';
import { insertRecord } from '../../store/records.js';

/** Stores a state that Codex made on request. Its window number was the temporary thread's, and means nothing. */
export function saveCodexState(
  { store }: Context,
  { record, original }: RecordEvent,
  provenance: Provenance,
  at = record.at,
): StateRecord {
  const state = { ...(record as StateRecord), window: undefined, at, made: provenance };
  const blob = original === undefined ? null : packBlob(Buffer.from(original));
  store.write(() => insertRecord(store, state, blob, derive(state)));
  return state;
}
