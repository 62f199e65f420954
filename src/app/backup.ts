import fs from 'node:fs';
import path from 'node:path';
import { explainWriteError, type Context } from '../context/context.js';
import { MemoryctlError, UsageError } from '../core/errors.js';
import { count } from '../core/tokens.js';
import { isFileError } from '../hosts/host.js';
import { collectNotices } from '../import/notices.js';
import { sync } from '../import/sync.js';
import { makeFolder, realPath } from '../io/files.js';
import { withDraft } from '../maintenance/backup-draft.js';
import { leftoverBackups } from '../maintenance/store-files.js';
import type { Backup } from '../maintenance/types.js';
import { findDamagedBlobs, findDamagedRecords, countTotals } from '../store/damage.js';
import { storeFile } from '../store/open.js';
import { flush, isBackup, openSnapshot, writeSnapshot } from '../store/snapshot.js';

/** Imports every project, and writes the store as one file, which gets its name only after it has been read back. */
export async function backup(context: Context, name: string): Promise<Backup> {
  const file = realPath(path.resolve(context.cwd, name));
  const replacing = checkTarget(context, file, name);
  sync(context, { all: true });
  collectNotices(context);
  const write = (draft: string): Backup => {
    writeSnapshot(context.store, draft);
    flush(draft);
    const { threads, records, damaged } = readBack(context, draft);
    const damage = `The store has ${count(damaged, 'damaged original')} (see memoryctl doctor)`;
    if (damaged > 0 && replacing)
      throw new MemoryctlError(`${damage}, which ${name} may still have whole. Back up under another name.`);
    if (damaged > 0) context.warn(`${damage}, and so has this backup. Keep your earlier ones.`);
    fs.renameSync(draft, file);
    return { path: file, bytes: fs.statSync(file).size, threads, records };
  };
  try {
    makeFolder(path.dirname(file));
    for (const folder of [path.dirname(file), context.home]) removeLeftovers(folder);
    return await withDraft(context, path.dirname(file), write);
  } catch (error) {
    throw explainWriteError(error, path.dirname(file));
  }
}

/** A power cut can leave a draft, which is a hidden copy of the store. */
function removeLeftovers(folder: string): void {
  try {
    for (const file of leftoverBackups(folder)) fs.rmSync(file, { force: true });
  } catch (error) {
    // In a shared folder they may be another user's, which must not stop the backup.
    if (!isFileError(error)) throw error;
  }
}

/** Whether an earlier backup is there. Nothing else is ever replaced. */
function checkTarget({ home }: Context, file: string, name: string): boolean {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (name === '-' || name.endsWith('/') || (stats && !stats.isFile()))
    throw new UsageError(`"${name}" is not a file. Name the backup, such as: memoryctl backup ~/memory-backup.db`);
  if (['', '-wal', '-shm', '-journal'].some((suffix) => file === storeFile(realPath(home)) + suffix))
    throw new UsageError(`${name} is the store itself. Name another file.`);
  if (!stats?.size) return false;
  if (isBackup(file)) return true;
  throw new MemoryctlError(
    `${name} exists and is not a backup of memoryctl's, so it was left alone. Name another file.`,
  );
}

function readBack(context: Context, file: string): { threads: number; records: number; damaged: number } {
  const copy = openSnapshot(file, file);
  try {
    const damaged = findDamagedBlobs(copy, (done, total) => context.progress({ task: 'check', done, total }));
    return { ...countTotals(copy), damaged: damaged.length + findDamagedRecords(copy).length };
  } finally {
    copy.close();
  }
}
