import type { Context } from '../context/context.js';
import { obj, str, tryParse } from '../core/json.js';
import { quoteWord } from '../io/command-text.js';
import { restoreProjects } from '../projects/restore.js';
import { chooseModel, chosenModel, MODEL_SETTING, type ModelChoice } from '../search/embedding/model-choice.js';
import { listEntries, replaceEntries, type Entry } from '../store/entries.js';
import { addExcluded } from '../store/excluded.js';
import { addTombstone, threadTombstoneId } from '../store/forgotten.js';
import { saveNotice } from '../store/notices.js';
import { markUngrouped } from '../store/projects.js';
import { keyOfRecord } from '../store/records.js';
import { openSnapshot } from '../store/snapshot.js';
import { SnapshotReader, type SnapshotThread } from '../store/snapshot-reader.js';
import type { Store } from '../store/store.js';
import { attachThread, findThread, saveThread, setBase, summariseThread, listStoredThreads } from '../store/threads.js';
import { queueAllRecords } from '../store/unindexed.js';
import { adoptSources, MERGE_THREADS } from '../threads/source-thread.js';
import { arrange } from './arrange.js';
import { carryUnchecked, LAST_UNCHECKED } from './changed-bytes.js';
import { countKeptOut, ImportFilter } from './filter.js';
import { identifyProject } from './identify.js';
import { restoreRecords } from './restore-records.js';
import type { ImportResult } from './types.js';
import { correctUserMessages } from './user-messages.js';

/**
 * Adds all that a backup holds to the store, and removes nothing. False if some of it could not be read. With `own`,
 * the file is the user's damaged store, so its choice of model is kept.
 */
export function restoreBackup(
  context: Context,
  { file, name, own }: { file: string; name: string; own?: boolean },
  result: ImportResult,
): boolean {
  const { store } = context;
  const source = openSnapshot(file, name);
  try {
    // One transaction, so that another store which is in use is read as it was at one instant.
    source.db.exec('BEGIN');
    const reader = new SnapshotReader(source);
    const model = obj(tryParse(reader.setting(MODEL_SETTING)));
    if (own && str(model.name) && str(model.weights)) chooseModel(store, model as unknown as ModelChoice);
    identifyProject(context);
    const rename = restoreProjects(context, reader.projects());
    const filter = new ImportFilter(store);
    const threads = reader.threads().filter(({ host, id, parent, cwd }) => {
      const reason = filter.checkThread({ host, id, parent: parent ?? undefined, cwd: cwd ?? undefined });
      if (reason) countKeptOut(result, `${reason}Threads`);
      return !reason;
    });
    const keys = restoreRecords(context, reader, filter, listKeptOutRecords(reader, threads), result);
    for (const thread of threads) {
      const entries = reader.entries(thread.key).flatMap((each) => remapEntry(each, keys.get(each.record)));
      const renamed = { ...thread, workspaces: thread.workspaces.map(rename) };
      store.write(() => {
        restoreThread(store, filter, renamed, entries, result);
        const restored = findThread(store, thread);
        if (restored) for (const notice of reader.notices(thread.key)) saveNotice(store, restored.key, notice);
      });
    }
    store.write(() => {
      restoreTombstonesAndExclusions(store, reader);
      markUngrouped(store);
      if (reader.hasUncheckedMessages()) correctUserMessages(store);
      const isBeforeFormat5 = reader.format < 5;
      // Its vectors and merges were made under earlier patterns of masking.
      if (isBeforeFormat5) queueAllRecords(store);
      carryUnchecked(store, keys, isBeforeFormat5 ? Infinity : Number(reader.setting(LAST_UNCHECKED) ?? 0));
      adoptSources(store, reader.setting(MERGE_THREADS));
    });
    identifyProject(context);
    mentionModel(context, str(model.name));
    return !reader.damaged;
  } finally {
    source.close();
  }
}

/** The choice is not taken over, since a file should not decide what is downloaded and run. */
function mentionModel(context: Context, name: string | undefined): void {
  if (name === undefined || name === chosenModel(context.store).name) return;
  context.warn(`That store searched with another model. To use it here: memoryctl embed --model ${quoteWord(name)}`);
}

/** The records that only threads other than these hold. */
function listKeptOutRecords(reader: SnapshotReader, threads: SnapshotThread[]): Set<number> {
  const wanted = new Set(threads.map((thread) => thread.key));
  const others = reader.threads().filter((thread) => !wanted.has(thread.key));
  const keys = new Set(others.flatMap((thread) => reader.entries(thread.key).map((entry) => entry.record)));
  if (keys.size > 0) for (const key of wanted) for (const entry of reader.entries(key)) keys.delete(entry.record);
  return keys;
}

function remapEntry({ live, isState }: Entry, record: number | undefined): Entry[] {
  return record === undefined ? [] : [{ record, live: Number(Boolean(live)), isState: Number(Boolean(isState)) }];
}

/** Of two histories of one thread, the backup's decides only if it goes on past the end of the store's. */
function restoreThread(
  store: Store,
  filter: ImportFilter,
  thread: SnapshotThread,
  entries: Entry[],
  result: ImportResult,
): void {
  filter.requireCurrent();
  const known = findThread(store, thread);
  if (!known && entries.length === 0) return;
  if (!known) result.threads++;
  const fact = (name: 'cwd' | 'title' | 'parent' | 'provider' | 'cloneOf' | 'branch'): string | undefined =>
    known?.[name] ?? thread[name] ?? undefined;
  const title = filter.rejectsTitle(fact('title') ?? '') ? undefined : fact('title');
  const origin = { parent: fact('parent'), provider: fact('provider'), cloneOf: fact('cloneOf') };
  const automated = (known ?? thread).automated === 1;
  const { key } = saveThread(store, thread, { cwd: fact('cwd'), title, ...origin, branch: fact('branch'), automated });
  const before = listEntries(store, key);
  const isAhead = entries.slice(0, -1).some((entry) => entry.record === before.at(-1)?.record);
  const [older, newer] = isAhead ? [before, entries] : [entries, before];
  const steps = newer.map((entry) => ({ type: 'place', entry }) as const);
  replaceEntries(store, key, before, arrange(older, steps, true));
  if (!known && thread.base) setBase(store, key, thread.base);
  summariseThread(store, key);
  for (const workspace of thread.workspaces) attachThread(store, key, workspace);
}

/** What the backup had forgotten stays out from now on, unless this store has it. */
function restoreTombstonesAndExclusions(store: Store, reader: SnapshotReader): void {
  const threads = new Set(listStoredThreads(store).map(threadTombstoneId));
  for (const tombstone of reader.tombstones())
    if (keyOfRecord(store, tombstone.id) === undefined && !threads.has(tombstone.id)) addTombstone(store, tombstone);
  for (const folder of reader.excluded()) addExcluded(store, folder);
}
