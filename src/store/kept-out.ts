/**
 * What was forgotten or excluded is also listed in a file beside the database, so that it stays out when the database is
 * damaged, deleted or replaced by an older copy. Like the tables, the file holds hashes and names, and no text.
 */
import fs from 'node:fs';
import path from 'node:path';
import { errorCode } from '../core/errors.js';
import { obj, str, tryParse } from '../core/json.js';
import { isSecretMark } from '../core/wiper.js';
import { writeVerified } from '../io/files.js';
import { addExcluded, excludedFolders } from './excluded.js';
import { addTombstone, allTombstones, isForgotten } from './forgotten.js';
import { keyOfRecord } from './records.js';
import { removeRecords } from './remove.js';
import { setSetting, setting } from './settings.js';
import type { Store } from './store.js';
import { UNSWEPT } from './wiping.js';

const FILE_NAME = 'kept-out.jsonl';
/** Set by triggers whenever either table changes. */
const CHANGED = 'kept out changed';
/** The size and time of the file, as this database last wrote it. */
const STAMP = 'kept out stamp';
const HEX = /^(?:[0-9a-f]{2})+$/;

/** Loads the file if this database did not write it, and rewrites it if it is out of date. */
export function syncKeptOut(store: Store, home: string): void {
  const file = path.join(home, FILE_NAME);
  const isOurs = (): boolean => readStamp(file) === setting(store, STAMP);
  if (!store.writable || (isOurs() && setting(store, CHANGED) === undefined)) return;
  store.transaction(() => {
    if (!isOurs() && fs.existsSync(file)) load(store, file);
    if (store.durable && !save(store, file)) return;
    setSetting(store, STAMP, readStamp(file));
    setSetting(store, CHANGED, undefined);
  });
}

/** Call after a commit, so that the file never lists what the database then failed to remove. */
export function saveKeptOut(store: Store, home: string): void {
  if (setting(store, CHANGED) !== undefined) syncKeptOut(store, home);
}

function readStamp(file: string): string | undefined {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  return stats && `${stats.size} ${stats.mtimeMs}`;
}

function load(store: Store, file: string): void {
  const reappeared = new Set<number>();
  for (const line of fs.readFileSync(file, 'utf8').split('\n')) {
    const row = obj(tryParse(line));
    const [folder, id, after, cause] = [str(row.excluded), str(row.id), str(row.after), str(row.cause)];
    if (folder) addExcluded(store, folder);
    if (!id || !HEX.test(id) || cause === undefined || isForgotten(store, id)) continue;
    addTombstone(store, { id, after: after ?? null, cause });
    if (isSecretMark(id)) setSetting(store, UNSWEPT, '');
    const key = keyOfRecord(store, id);
    if (key !== undefined) reappeared.add(key);
  }
  if (reappeared.size > 0) removeRecords(store, reappeared);
}

/** Returns false on a full disk, so that the store stays usable. The next process tries again. */
function save(store: Store, file: string): boolean {
  const rows = [...excludedFolders(store).map((excluded) => ({ excluded })), ...allTombstones(store)];
  try {
    if (rows.length === 0) fs.rmSync(file, { force: true });
    else writeVerified(file, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
    return true;
  } catch (error) {
    if (['ENOSPC', 'EDQUOT'].includes(errorCode(error))) return false;
    throw error;
  }
}
