import type { Context } from '../context/context.js';
import { chosenModel, modelId } from '../search/embedding/model-choice.js';
import { repairBlob } from '../store/blobs.js';
import { batchWords } from '../store/derived.js';
import { findDecision, saveDecision } from '../store/ledger.js';
import { completeRecord, insertRecord, keyOfRecord, markDamaged, recordById, type Stored } from '../store/records.js';
import { setting, VECTOR_TAG } from '../store/settings.js';
import type { SnapshotReader } from '../store/snapshot-reader.js';
import type { Store } from '../store/store.js';
import { adoptVectorTag, parseTagModel, putVectors } from '../store/vectors.js';
import { deriveStored } from './derive-stored.js';
import { countKeptOut, type ImportFilter } from './filter.js';
import { COUNTERS } from './record-writer.js';
import type { ImportResult } from './types.js';

const BATCH_RECORDS = 2000;
const BATCH_BYTES = 8 << 20;

/** Copies a backup's records into the store. Returns a map from the backup's keys to the store's. */
export function restoreRecords(
  context: Context,
  reader: SnapshotReader,
  filter: ImportFilter,
  unwanted: Set<number>,
  result: ImportResult,
): Map<number, number> {
  const { store } = context;
  const keys = new Map<number, number>();
  const comparable = adoptVectors(store, reader);
  const { dimensions } = chosenModel(store);
  let writes: (() => void)[] = [];
  let bytes = 0;
  const flush = (): void => {
    store.write(() => {
      filter.requireCurrent();
      batchWords(store, () => writes.forEach((write) => write()));
    });
    [writes, bytes] = [[], 0];
  };
  for (const stored of reader.records()) {
    const { record } = stored;
    if (unwanted.has(stored.key)) continue;
    if (filter.rejectsRecord(record)) {
      countKeptOut(result, 'forgottenRecords');
      continue;
    }
    const original = stored.blob === null ? null : reader.original(stored.blob);
    if (original === undefined) continue;
    const known = recordById(store, record.id);
    const derived = isComplete(known) || (known && stored.damaged) ? undefined : deriveStored(reader.store, stored);
    const decision = record.type === 'command' ? reader.decision(stored.key) : undefined;
    const vectors = derived && comparable ? reader.vectors(stored.key) : undefined;
    writes.push(() => {
      if (original?.intact) repairBlob(store, original);
      const added = derived && insertRecord(store, record, original, derived);
      if (added && vectors && vectors.length % dimensions === 0) putVectors(store, added, vectors);
      if (added && stored.damaged) markDamaged(store, added);
      if (added) result[COUNTERS[record.type]]++;
      else if (derived && original?.intact !== false) completeRecord(store, record, original, derived);
      const key = keyOfRecord(store, record.id) as number;
      if (decision && !findDecision(store, key)) saveDecision(store, key, decision);
      keys.set(stored.key, key);
    });
    bytes += (original?.bytes ?? 0) + (derived?.words?.body.length ?? 0);
    if (writes.length >= BATCH_RECORDS || bytes >= BATCH_BYTES) flush();
  }
  flush();
  return keys;
}

/** True if the backup's vectors can be used here: they are of this store's model, and of its chunker if it has one yet. */
function adoptVectors(store: Store, reader: SnapshotReader): boolean {
  const tag = reader.setting(VECTOR_TAG);
  if (tag === undefined) return false;
  const isSameModel = parseTagModel(tag) === modelId(chosenModel(store));
  if (isSameModel && setting(store, VECTOR_TAG) === undefined) adoptVectorTag(store, tag);
  return tag === setting(store, VECTOR_TAG);
}

/** Whether the store has the record, and no backup can know more of it. */
function isComplete(known: Stored | undefined): boolean {
  if (!known || known.damaged) return false;
  const { record } = known;
  return record.expiredAt !== undefined || !(record.copy || (record.type === 'command' && record.running));
}
