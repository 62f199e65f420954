import { requireDurable, type Context } from '../context/context.js';
import { sha256 } from '../core/ids.js';
import { count } from '../core/tokens.js';
import { isFileError, type Transcript } from '../hosts/host.js';
import { requireHost } from '../hosts/index.js';
import { deriveStored } from '../import/derive-stored.js';
import { ImportFilter } from '../import/filter.js';
import { linkThreads } from '../import/link.js';
import { importTranscripts } from '../import/transcripts.js';
import { embedInBackground } from '../search/embedding/background.js';
import { repairBlob, packBlob } from '../store/blobs.js';
import { allRecordKeys, findDamagedRecords, isDamage, type DamagedBlob } from '../store/damage.js';
import { index, resetDerived, unindex } from '../store/derived.js';
import { listPlaces } from '../store/entries.js';
import { recordByKey } from '../store/records.js';
import { threadByKey } from '../store/threads.js';
import { resetImportProgress, resetAllImportProgress } from '../store/transcripts.js';
import { discoverAll } from '../threads/discover.js';
import { salvage } from './salvage.js';

const BATCH_RECORDS = 200;

/** Rebuilds all derived data. If this is interrupted, `doctor` finds the records that are still missing. */
export async function rebuildIndexes(context: Context): Promise<string> {
  requireDurable(context);
  const { store } = context;
  try {
    const keys = store.write(() => {
      resetDerived(store);
      resetAllImportProgress(store);
      return allRecordKeys(store);
    });
    reindex(context, keys);
    return `Rebuilt the search index of ${count(keys.length, 'record')}. Their vectors follow, or now: memoryctl embed`;
  } catch (error) {
    if (!isDamage(error)) throw error;
    return salvage(context);
  }
}

export function reindex(context: Context, keys: number[]): string {
  requireDurable(context);
  const { store } = context;
  const filter = new ImportFilter(store);
  for (let done = 0; done < keys.length; done += BATCH_RECORDS) {
    context.progress({ task: 'index', done, total: keys.length });
    filter.requireCurrent();
    const batch = keys
      .slice(done, done + BATCH_RECORDS)
      .map((key) => [key, deriveStored(store, recordByKey(store, key))] as const);
    store.write(() => {
      filter.requireCurrent();
      for (const [key, derived] of batch) {
        unindex(store, key);
        index(store, key, derived);
      }
    });
  }
  embedInBackground(context);
  return `Indexed ${count(keys.length, 'record')}.`;
}

/** Looks for the damaged originals in the transcripts of the threads that hold them. They are matched by checksum. */
export function repairOriginals(context: Context, damaged: DamagedBlob[]): string {
  requireDurable(context);
  const { store } = context;
  const wanted = new Map(damaged.map((blob) => [blob.sha256.toString('hex'), blob]));
  const repaired: number[] = [];
  const keys = damaged.flatMap((blob) => blob.records);
  for (const transcript of findTranscripts(context, keys)) {
    if (wanted.size === 0) break;
    for (const original of readOriginals(transcript)) {
      const checksum = sha256(original);
      const blob = wanted.get(checksum);
      if (!blob) continue;
      store.write(() => repairBlob(store, packBlob(Buffer.from(original))));
      repaired.push(...blob.records);
      wanted.delete(checksum);
    }
  }
  reindex(context, repaired);
  return repaired.length > 0
    ? `Took ${count(damaged.length - wanted.size, 'original')} from the transcripts again.`
    : '';
}

/** Imports the transcripts that hold these records from their start, since an import replaces a damaged row. */
export function repairRecords(context: Context, keys: number[]): string {
  requireDurable(context);
  const { store } = context;
  const transcripts = findTranscripts(context, keys);
  for (const transcript of transcripts) resetImportProgress(store, transcript);
  importTranscripts(context, transcripts);
  linkThreads(store);
  const repaired = keys.length - findDamagedRecords(store).length;
  return repaired > 0 ? `Took ${count(repaired, 'record')} from the transcripts again.` : '';
}

/** The transcripts of the threads that hold these records. */
function findTranscripts(context: Context, keys: number[]): Transcript[] {
  const { store } = context;
  const places = keys.flatMap((key) => listPlaces(store, key));
  const threads = [...new Set(places.map((place) => place.thread))].map((key) => threadByKey(store, key));
  return discoverAll(context).filter((each) => threads.some(({ host, id }) => host === each.host && id === each.id));
}

function* readOriginals(transcript: Transcript): Generator<string, void> {
  try {
    for (const event of requireHost(transcript.host).read(transcript, null))
      if (event.type === 'record' && event.original) yield event.original;
  } catch (error) {
    if (!isFileError(error)) throw error;
  }
}
