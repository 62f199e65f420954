import { messageOf } from '../../core/errors.js';
import { resolveHome, type Transcript } from '../../hosts/host.js';
import { HOSTS } from '../../hosts/index.js';
import { allowWrites, type Context } from '../context.js';
import { attachTreeMarks } from '../hook-jobs/tree-marks.js';
import { collectSpool } from '../runs/spool.js';
import { emptyResult } from './intake.js';
import { linkThreads } from './link.js';
import { refileThreads } from './refile.js';
import { reindexQueued } from './reindex.js';
import { rejudgeCommands } from './rejudge.js';
import { staleAmong, type Reach } from './stale.js';
import { importTranscripts, isFileError } from './transcripts.js';
import { correctMigratedStore } from './user-messages.js';

/** Imports what is new in this workspace, the calling agent's thread and the named threads. A command calls it once, first. */
export function sync(context: Context, reach: Reach = {}): void {
  if (context.synced) return;
  correctMigratedStore(context);
  collectSpool(context);
  refileThreads(context);
  rejudgeCommands(context);
  importNew(context, reach);
  attachTreeMarks(context);
  reindexQueued(context);
}

function importNew(context: Context, reach: Reach): void {
  const stale = staleAmong(context, discoverAll(context), reach);
  if (stale.length === 0) return;
  if (!allowWrites(context))
    return context.warn('The store cannot be written here and is too large to copy, so the newest turns are missing.');
  const result = emptyResult();
  // An unfinished last line is normal while an agent works, so only `import` mentions it.
  const onWarning = (message: string): void => (message.includes('is unfinished') ? undefined : context.warn(message));
  importTranscripts(context, stale, result, { attach: false, onWarning });
  linkThreads(context.store);
  for (const { file, line, reason } of result.skipped) context.warn(`Skipped ${file}:${line}: ${reason}`);
}

export function discoverAll(context: Context): Transcript[] {
  return HOSTS.flatMap((host) => {
    const warn = (error: unknown): void => context.warn(`Cannot list ${host.title}'s threads: ${messageOf(error)}`);
    try {
      return host.discover(resolveHome(host, context), context, (_, error) => warn(error));
    } catch (error) {
      if (!isFileError(error)) throw error;
      warn(error);
      return [];
    }
  });
}
