import { allowWrites, type Context } from '../context/context.js';
import { attachPendingSnapshots } from '../runs/pending-snapshots.js';
import { collectSpool } from '../runs/spool.js';
import { loadKnownSecrets } from '../store/derived.js';
import { discoverAll } from '../threads/discover.js';
import { identifyProject } from './identify.js';
import { linkThreads } from './link.js';
import { reindexQueued } from './reindex.js';
import { rejudgeCommands } from './rejudge.js';
import { listStale, type SyncScope } from './stale.js';
import { importTranscripts } from './transcripts.js';
import { correctMigratedStore } from './user-messages.js';

/** Imports what is new in this project, the calling agent's thread and the named threads. A command calls it once, first. */
export function sync(context: Context, scope: SyncScope = {}): void {
  // A server outlives the imports of other processes.
  loadKnownSecrets(context.store);
  if (context.synced) return;
  correctMigratedStore(context);
  identifyProject(context);
  collectSpool(context);
  rejudgeCommands(context);
  importNew(context, scope);
  attachPendingSnapshots(context);
  reindexQueued(context);
}

function importNew(context: Context, scope: SyncScope): void {
  const stale = listStale(context, discoverAll(context), scope);
  if (stale.length === 0) return;
  if (!allowWrites(context))
    return context.warn('The store cannot be written here and is too large to copy, so the newest turns are missing.');
  // An unfinished last line is normal while an agent works, so only `import` mentions it.
  const { skipped } = importTranscripts(context, stale, {
    onWarning(message, kind) {
      if (kind !== 'unfinished-line') context.warn(message);
    },
  });
  linkThreads(context.store);
  for (const { file, line, reason } of skipped) context.warn(`Skipped ${file}:${line}: ${reason}`);
}
