import type { RecordEvent } from '../core/events.js';
import type { MemoryRecord } from '../core/records.js';
import { derive } from '../search/indexing/searchable.js';
import { packBlob, putBlob } from '../store/blobs.js';
import { batchWords } from '../store/derived.js';
import type { Entry } from '../store/entries.js';
import {
  completeRecord,
  insertRecord,
  keyOfRecord,
  markDamaged,
  originalSize,
  recordByKey,
  redateRecord,
  replaceRecord,
  recordTag,
  type Stored,
} from '../store/records.js';
import type { Store } from '../store/store.js';
import { findWiper, hasReadableOriginal, wipeRecord } from '../store/wiping.js';
import { wasDamagedEarlier } from './changed-bytes.js';
import type { ImportFilter } from './filter.js';
import type { ImportResult } from './types.js';

const BATCH_RECORDS = 20_000;
const BATCH_BYTES = 8 << 20;
/** The first `GROUP_RECORDS` records are looked up one by one, and the rest in groups of this size. */
const [GROUP_RECORDS, GROUP_BYTES] = [200, 1 << 18];
/** The tags that a newer reader may give to a text in the user role. */
const USER_ROLE_TAGS = ['user', 'notice', 'plan'];
export const COUNTERS = { message: 'messages', command: 'commands', state: 'states', note: 'notes' } as const;

/**
 * Stores records in batches. It masks and compresses between transactions, so that other writers are not blocked. A
 * record is invisible until a thread has an entry for it, so an import that dies here has changed nothing.
 */
export class RecordWriter {
  #writes: (() => void)[] = [];
  #bytes = 0;
  #group: [RecordEvent, Entry][] = [];
  #groupBytes = 0;
  #added = 0;

  constructor(
    private readonly store: Store,
    private readonly result: ImportResult,
    private readonly filter: ImportFilter,
  ) {}

  /** The entry for the record. It is filled in by the time `flush` returns. */
  add(event: RecordEvent): Entry {
    const { store } = this;
    const entry = { record: -1, live: Number(!event.undone), isState: Number(event.record.type === 'state') };
    this.#group.push([event, entry]);
    this.#groupBytes += measureEvent(event);
    if (++this.#added > GROUP_RECORDS && this.#group.length < GROUP_RECORDS && this.#groupBytes < GROUP_BYTES)
      return entry;
    store.read(() => this.#prepareGroup());
    if (this.#writes.length >= BATCH_RECORDS || this.#bytes >= BATCH_BYTES) store.write(() => this.flush());
    return entry;
  }

  /** Call inside a transaction. */
  flush(): void {
    this.filter.requireCurrent();
    this.#prepareGroup();
    batchWords(this.store, () => this.#writes.forEach((write) => write()));
    this.#writes = [];
    this.#bytes = 0;
  }

  #prepareGroup(): void {
    for (const [event, entry] of this.#group.splice(0)) this.#prepare(event, entry);
    this.#groupBytes = 0;
  }

  #prepare(event: RecordEvent, entry: Entry): void {
    const { store } = this;
    // Wiped first, so that it compares equal with what the store has of it.
    const wiper = findWiper(store);
    const { redate, line } = event;
    const record = wiper ? wipeRecord(wiper, event.record) : event.record;
    const original = wiper && hasReadableOriginal(record) ? wiper.wipe(event.original) : event.original;
    const known = keyOfRecord(store, record.id);
    entry.record = known ?? -1;
    const found = known === undefined ? undefined : recordByKey(store, known);
    // A damaged row is written again from its source, as if it were new.
    const isSource = found && !record.copy && !event.secondhand;
    const needsRepair = isSource && (found.damaged || (!line && wasDamagedEarlier(store, found, record)));
    if (needsRepair) this.#writes.push(() => markDamaged(store, found.key));
    const stored = needsRepair ? undefined : found?.record;
    // A bundle may claim any id, so the type of the stored record is the one that counts.
    if (stored && record.copy) {
      entry.isState = Number(stored.type === 'state');
      return;
    }
    if (stored && !stored.copy && line && comparableContent(stored) !== comparableContent(record)) {
      this.result.skipped.push({
        ...line,
        reason: `the id "${record.externalId}" already names another record of this thread, which is kept`,
      });
    } else if (known !== undefined && redate) this.#writes.push(() => redateRecord(store, known, record.at));
    const revised = stored && !stored.copy && !line && !event.secondhand ? revise(stored, record) : undefined;
    if (found && revised) this.#writes.push(() => replaceRecord(store, found, revised, found.blob, derive(revised)));
    if (found && stored && isSource && !line && isFullerToolResult(store, found, record, original)) {
      const [whole, derived] = [original ? packBlob(Buffer.from(original)) : null, derive(record, original)];
      this.#writes.push(() => replaceRecord(store, found, record, whole && putBlob(store, whole), derived));
      this.#bytes += measureEvent(event);
      return;
    }
    if (stored && !stored.copy && !(stored.type === 'command' && stored.running && !stored.expiredAt)) return;

    const blob = original ? packBlob(Buffer.from(original)) : null;
    const derived = derive(record, original);
    this.#writes.push(() => {
      const key = insertRecord(store, record, blob, derived);
      if (key === undefined) completeRecord(store, record, blob, derived);
      else this.result[COUNTERS[record.type]]++;
      entry.record = key ?? keyOfRecord(store, record.id) ?? -1;
    });
    this.#bytes += measureEvent(event);
  }
}

/**
 * The stored record, updated with what a newer reader found; undefined if it found nothing new. Other differences are
 * ignored, since a fork's transcript repeats its source's records, often with less detail.
 */
function revise(stored: MemoryRecord, read: MemoryRecord): MemoryRecord | undefined {
  const tags = [recordTag(stored), recordTag(read)];
  if (tags[0] !== tags[1]) return tags.every((tag) => USER_ROLE_TAGS.includes(tag)) ? read : undefined;
  if (stored.type === 'state' && read.type === 'state')
    return read.emptied && !stored.emptied ? { ...stored, emptied: true } : undefined;
  if (stored.type !== 'note' || read.type !== 'note' || stored.kind !== 'plan') return undefined;
  if (read.status && !stored.status) return { ...stored, status: read.status, files: read.files };
  return read.steps && read.text !== stored.text ? read : undefined;
}

/** Whether a newer reader found more of a tool's call or result than was stored, such as a result in a side file. */
function isFullerToolResult(store: Store, found: Stored, read: MemoryRecord, original = ''): boolean {
  const { record: stored } = found;
  if (stored.type !== 'note' || read.type !== 'note' || stored.kind !== 'tool' || read.kind !== 'tool') return false;
  if (stored.copy || stored.expiredAt !== undefined) return false;
  const gained = Buffer.byteLength(original) - originalSize(store, found);
  return gained > 0 || (gained === 0 && read.text.length > stored.text.length);
}

function measureEvent({ record, original }: RecordEvent): number {
  return (original?.length ?? 0) + (record.type === 'command' ? record.command : record.text).length;
}

function comparableContent(record: MemoryRecord): string {
  if (record.type === 'command') return `${record.exitCode} ${record.command}`;
  return record.type === 'state' ? record.digest : record.text;
}
