import fs from 'node:fs';
import path from 'node:path';
import { explainWriteError, type Context } from '../context/context.js';
import { MemoryctlError } from '../core/errors.js';
import { count } from '../core/tokens.js';
import { PLAIN_HOST } from '../formats/options.js';
import { emptyImportResult } from '../import/importer.js';
import { importPaths } from '../import/inputs.js';
import { restoreBackup } from '../import/restore.js';
import { countTotals } from '../store/damage.js';
import { appendEntry } from '../store/entries.js';
import { rebuildFirstPage } from '../store/first-page.js';
import { markRemoval } from '../store/forgotten.js';
import { openStore, storeFile } from '../store/open.js';
import { listOrphanRecords } from '../store/remove.js';
import { flush, overwriteDatabase } from '../store/snapshot.js';
import { attachThread, saveThread, summariseThread } from '../store/threads.js';
import { tempPath, damagedStorePath } from './store-files.js';

/** Replaces a damaged store with all that can be read of it, plus the transcripts. The damaged file is kept. */
export async function salvage(context: Context): Promise<string> {
  const file = storeFile(context.home);
  const [kept, scratch] = [damagedStorePath(context), tempPath(context.home)];
  const readFileStamp = (): string =>
    ['', '-wal']
      .map((suffix) => fs.statSync(file + suffix, { throwIfNoEntry: false }))
      .map((stats) => (stats?.size ? `${stats.size} ${stats.mtimeMs}` : ''))
      .join();
  context.close();
  const stamp = readFileStamp();
  let outcome;
  try {
    keepDamagedCopy(context, file, kept);
    const store = openStore(scratch);
    try {
      const target = Object.create(context, { store: { value: store } }) as Context;
      outcome = { whole: copyReadable(target, kept, scratch), ...countTotals(store) };
      markRemoval(store);
      if (readFileStamp() !== stamp)
        throw new MemoryctlError('Another memoryctl wrote to the store during the repair. Stop it, and repair again.');
      await overwriteDatabase(store, file);
    } finally {
      store.close();
    }
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
  context.reopen();
  const { states, messages, commands, notes } = await importPaths(context, [], {});
  const orphans = adoptOrphans(context);
  return [
    `Kept the damaged store as ${kept}.`,
    `Made a new one from ${outcome.whole ? 'all its' : 'the'} ${count(outcome.records, 'record')}${outcome.whole ? '' : ' that could be read'},`,
    `and ${states + messages + commands + notes} more from the transcripts.`,
    ...(orphans > 0 ? [`${count(orphans, 'record')} lost their thread: memoryctl log --thread salvaged.`] : []),
    ...(outcome.whole ? [] : ['If you have a backup, import it.']),
  ].join(' ');
}

function keepDamagedCopy({ home }: Context, file: string, kept: string): void {
  try {
    copyDatabase(file, kept);
  } catch (error) {
    throw explainWriteError(error, home);
  }
}

/** Reads a copy of the damaged file in `scratch`, whose first page can be rewritten. False if anything was lost. */
function copyReadable(context: Context, damaged: string, scratch: string): boolean {
  const file = path.join(scratch, 'damaged.db');
  copyDatabase(damaged, file);
  rebuildFirstPage(file);
  try {
    return restoreBackup(context, { file, name: damaged, own: true }, emptyImportResult());
  } catch (error) {
    if (error instanceof MemoryctlError) return false;
    throw error;
  }
}

function copyDatabase(from: string, to: string): void {
  for (const suffix of ['', '-wal'].filter((each) => fs.statSync(from + each, { throwIfNoEntry: false })?.size)) {
    fs.copyFileSync(from + suffix, to + suffix, fs.constants.COPYFILE_FICLONE);
    flush(to + suffix);
  }
}

/** Puts the records that lost their thread into a new one, or they would be invisible and `gc` would remove them. */
function adoptOrphans({ store, workspace }: Context): number {
  return store.write(() => {
    const keys = listOrphanRecords(store);
    if (keys.length === 0) return 0;
    const thread = saveThread(store, { host: PLAIN_HOST, id: 'salvaged' }, { title: 'Records of a damaged store' });
    for (const key of keys) appendEntry(store, thread.key, key);
    summariseThread(store, thread.key);
    attachThread(store, thread.key, workspace);
    return keys.length;
  });
}
