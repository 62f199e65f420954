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
import { importTranscripts, isFileError, type TranscriptOptions } from './transcripts.js';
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
  const onWarning: TranscriptOptions['onWarning'] = (message, kind) => {
    if (kind !== 'unfinished-line') context.warn(message);
  };
  importTranscripts(context, stale, result, { attach: false, onWarning });
  linkThreads(context.store);
  for (const { file, line, reason } of result.skipped) context.warn(`Skipped ${file}:${line}: ${reason}`);
}

/** Every host's transcripts. What cannot be listed goes to `onProblem`, by default as a warning. */
export function discoverAll(
  context: Context,
  onProblem: (problem: string, error: unknown) => void = (problem) => context.warn(problem),
): Transcript[] {
  return HOSTS.flatMap((host) => {
    const warn = (error: unknown): void => onProblem(`Cannot list ${host.title}'s threads: ${messageOf(error)}`, error);
    try {
      return host.discover(resolveHome(host, context), context, (_, error) => warn(error));
    } catch (error) {
      if (!isFileError(error)) throw error;
      warn(error);
      return [];
    }
  });
}
