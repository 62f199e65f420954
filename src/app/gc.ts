import fs from 'node:fs';
import { requireDurable, type Context } from '../context/context.js';
import { UsageError } from '../core/errors.js';
import { timeFrom } from '../core/options.js';
import { formatUtc } from '../core/time.js';
import { ImportFilter } from '../import/filter.js';
import { sync } from '../import/sync.js';
import { leftovers, storeBytes } from '../maintenance/store-files.js';
import type { Collected, GcOptions } from '../maintenance/types.js';
import { wipeOrWarn } from '../maintenance/wipe-free-pages.js';
import { derive } from '../search/indexing/searchable.js';
import { packBlob } from '../store/blobs.js';
import { recordByKey } from '../store/records.js';
import { expireOriginal, isUnwiped, listExpirable, listOrphanRecords, removeRecords } from '../store/remove.js';

const BATCH_RECORDS = 500;

/** Gives unused space back to the disk. Only with `olderThan` does it remove anything that a command could show. */
export function gc(context: Context, { olderThan, dryRun }: GcOptions): Collected {
  const [, amount] = /^\s*([\d.]+) ?m(?: ago)?\s*$/i.exec(olderThan ?? '') ?? [];
  // Elsewhere this means minutes. Here it is as likely to be meant as months, and what expires is gone for good.
  if (amount !== undefined)
    throw new UsageError(
      `--older-than "${olderThan}" could mean minutes or months. Give days, such as 90d, or write ${amount}min.`,
    );
  const cutOff = olderThan === undefined ? undefined : timeFrom('--older-than', olderThan);
  if (cutOff !== undefined && cutOff > Date.now())
    throw new UsageError(`--older-than "${olderThan}" is in the future. Give an age such as 90d.`);
  if (!dryRun) requireDurable(context);
  const files = leftovers(context);
  // These go first, since on a full disk they may be what makes room for the rest.
  if (!dryRun) for (const file of files) fs.rmSync(file, { recursive: true, force: true });
  if (cutOff !== undefined) sync(context);
  const { store } = context;
  const bytesBefore = storeBytes(context);
  const unplaced = dryRun ? listOrphanRecords(store).length : store.write(() => removeOrphans(context));
  const old = cutOff === undefined ? [] : listExpirable(store, cutOff);
  if (!dryRun) expire(context, old);
  const wiped = dryRun ? !isUnwiped(store) : wipeOrWarn(context);
  return {
    expired: old.length,
    expiredBytes: old.reduce((sum, { bytes }) => sum + bytes, 0),
    unplaced,
    leftovers: files,
    bytesBefore,
    bytesAfter: storeBytes(context),
    wiped,
  };
}

function removeOrphans({ store }: Context): number {
  const keys = listOrphanRecords(store);
  if (keys.length > 0) removeRecords(store, new Set(keys));
  return keys.length;
}

/** Replaces each original with a notice that it expired, which every view of the record then shows. */
function expire({ store }: Context, records: { key: number }[]): void {
  const now = Date.now();
  const notice = packBlob(Buffer.from(`[memoryctl: this original expired; gc removed it on ${formatUtc(now)}]\n`));
  const filter = new ImportFilter(store);
  for (let from = 0; from < records.length; from += BATCH_RECORDS) {
    store.write(() => {
      filter.requireCurrent();
      for (const { key } of records.slice(from, from + BATCH_RECORDS)) {
        const stored = recordByKey(store, key);
        expireOriginal(store, stored, now, notice, derive(stored.record));
      }
    });
  }
}
