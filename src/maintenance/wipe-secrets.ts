/** Wipes secrets from the records, the other tables and the files of the store's folder. */
import fs from 'node:fs';
import path from 'node:path';
import type { Context } from '../context/context.js';
import { formatRef } from '../core/ids.js';
import { markSecret, Wiper } from '../core/wiper.js';
import { resealBundle } from '../formats/bundle/reseal.js';
import { listFolder, writeVerified } from '../io/files.js';
import { addTombstone, titleTombstoneId } from '../store/forgotten.js';
import { recordByKey } from '../store/records.js';
import { removeTitle } from '../store/remove.js';
import type { Store } from '../store/store.js';
import { findRecordsWithSecrets, sweep } from '../store/sweep.js';
import { listStoredThreads } from '../store/threads.js';
import { listSpellings, type Secrets } from './forget-secrets.js';
import { listDamagedStoreFiles } from './store-files.js';
import type { WipedSecrets } from './types.js';

/** A title that ends with this much of a secret was cut off in the middle of it. */
const MIN_SECRET_PREFIX = 8;

export interface Wiping {
  report: WipedSecrets;
  /** The keys of the records that stay and are wiped. */
  holders: number[];
  /** Call inside the transaction in which it was planned. */
  carryOut(): void;
}

/** `leaving` has the keys of the records that are removed anyway. */
export function planWiping(
  context: Context,
  { causes, spared }: Secrets,
  leaving: { has(key: number): boolean },
): Wiping {
  const { store } = context;
  if (causes.size === 0)
    return { report: { count: 0, spared, records: [], files: [], deleted: [] }, holders: [], carryOut: () => {} };
  const marks = [...causes].flatMap(([secret, cause]) =>
    listSpellings(secret).map((spelling) => ({ id: markSecret(spelling), after: null, cause })),
  );
  const wiper = new Wiper(marks.map(({ id }) => id));
  const holders = findRecordsWithSecrets(store, wiper).filter((key) => !leaving.has(key));
  const files = ['handoffs', 'hooks']
    .flatMap((folder) => listRegularFiles(path.join(context.home, folder)))
    .filter((file) => wipeFile(wiper, file) !== undefined);
  // Damaged stores are deleted, not wiped: their originals are compressed, and they cannot be changed safely.
  const deleted = listDamagedStoreFiles(context);
  const records = holders.map((key) => formatRef(recordByKey(store, key).record));
  return {
    report: { count: causes.size, spared, records, files, deleted },
    holders,
    carryOut() {
      for (const mark of marks) addTombstone(store, mark);
      removeCutTitles(store, causes);
      sweep(store, wiper, holders);
      for (const file of files) {
        const wiped = wipeFile(wiper, file);
        if (wiped !== undefined) writeVerified(file, resealBundle(wiped), () => {});
      }
      for (const file of deleted) fs.rmSync(file, { force: true });
    },
  };
}

/** The file's text without the secrets; undefined if it has none, or if a hook has just removed it. */
function wipeFile(wiper: Wiper, file: string): string | undefined {
  const text = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
  const wiped = wiper.wipe(text);
  return wiped === text ? undefined : wiped;
}

/** No link is followed: a sandboxed agent may write in the store, and could point one at someone else's files. */
function listRegularFiles(folder: string): string[] {
  if (!fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return listFolder(folder).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    return entry.isFile() ? file : listRegularFiles(file);
  });
}

function removeCutTitles(store: Store, causes: Secrets['causes']): void {
  for (const { key, title } of listStoredThreads(store)) {
    const ending = title?.replace(/(?:…|\.\.\.)$/, '').toLowerCase() ?? '';
    for (const [given, cause] of causes) {
      const secret = given.toLowerCase();
      const start = ending.lastIndexOf(secret.slice(0, MIN_SECRET_PREFIX));
      if (title === null || start < 0 || ending.includes(secret) || !secret.startsWith(ending.slice(start))) continue;
      addTombstone(store, { id: titleTombstoneId(title), after: null, cause });
      removeTitle(store, key);
    }
  }
}
