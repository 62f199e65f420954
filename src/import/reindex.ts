import { allowWrites, type Context } from '../context/context.js';
import { sanitize, stripControls } from '../core/frame.js';
import type { MemoryRecord } from '../core/records.js';
import { findSecrets, MASK } from '../core/redact.js';
import { markSecret, Wiper } from '../core/wiper.js';
import { readOriginalText } from '../evidence/command-output.js';
import { derive } from '../search/indexing/searchable.js';
import { index, unindex } from '../store/derived.js';
import { findDecision, saveDecision } from '../store/ledger.js';
import { recordById, recordsByKeys, replaceRecord, type Stored } from '../store/records.js';
import { setSetting, setting } from '../store/settings.js';
import type { Store } from '../store/store.js';
import { findRecordsWithSecrets, sweep } from '../store/sweep.js';
import { dequeue, listUnindexed } from '../store/unindexed.js';
import { findWiper, UNSWEPT, wipeRecord } from '../store/wiping.js';
import { deriveStored } from './derive-stored.js';

const BATCH_RECORDS = 200;
/** A shorter secret could also be an ordinary word in a merge. */
const MIN_SECRET_LENGTH = 12;

/**
 * Indexes again the records that were wiped, and those with a secret that earlier patterns may have missed. Their
 * vectors follow. It goes on after an interruption.
 */
export function reindexQueued(context: Context): void {
  const isUnswept = setting(context.store, UNSWEPT) !== undefined;
  if ((!isUnswept && listUnindexed(context.store, 1).length === 0) || !allowWrites(context)) return;
  const { store } = context;
  if (isUnswept) {
    store.write(() => {
      const wiper = findWiper(store);
      if (wiper) sweep(store, wiper, findRecordsWithSecrets(store, wiper));
      setSetting(store, UNSWEPT, undefined);
    });
  }
  while (store.write(() => reindexBatch(store)));
}

/** False once the queue is empty. */
function reindexBatch(store: Store): boolean {
  const queued = new Map(listUnindexed(store, BATCH_RECORDS).map(({ record, wiped }) => [record, wiped]));
  for (const stored of recordsByKeys(store, [...queued.keys()])) {
    const { key } = stored;
    if (maskMerge(store, stored)) continue;
    if (!queued.get(key) && !hasSecrets(store, stored)) continue;
    unindex(store, key);
    index(store, key, deriveStored(store, stored));
    const decision = findDecision(store, key);
    if (decision) saveDecision(store, key, { ...decision, failures: decision.failures.map(sanitize) });
  }
  for (const key of queued.keys()) dequeue(store, key);
  return queued.size > 0;
}

/** Earlier releases split summaries before masking, so a merge of theirs can hold a key's lines without its header. */
function maskMerge(store: Store, stored: Stored): boolean {
  const { record } = stored;
  if (record.type !== 'state' || !record.merge || stored.damaged) return false;
  const sources = record.merge.sources.flatMap((id) => recordById(store, id)?.record ?? []);
  const secrets = sources
    .flatMap(indexedTexts)
    .flatMap(findSecrets)
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH);
  const masked = secrets.length > 0 ? wipeRecord(new Wiper(secrets.map(markSecret), MASK), record) : record;
  if (masked !== record) replaceRecord(store, stored, masked, stored.blob, derive(masked));
  return masked !== record;
}

function hasSecrets(store: Store, stored: Stored): boolean {
  const { record } = stored;
  const texts = [...indexedTexts(record), record.type === 'state' ? '' : readOriginalText(store, stored)];
  return texts.some((text) => findSecrets(stripControls(text)).length > 0);
}

function indexedTexts(record: MemoryRecord): string[] {
  if (record.type === 'command') return [record.command, record.label ?? ''];
  return [record.text, (record.type === 'message' && record.context?.text) || ''];
}
