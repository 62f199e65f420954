import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { requireDurable, type Context } from '../context/context.js';
import { findNearest, MemoryctlError, UsageError } from '../core/errors.js';
import { parseRef, stateRef } from '../core/ids.js';
import { ImportFilter } from '../import/filter.js';
import { reindexQueued } from '../import/reindex.js';
import { sync } from '../import/sync.js';
import { findRemainingCopies } from '../maintenance/forget-copies.js';
import { planForgetting, resolveTargets, SELECTOR, type Plan } from '../maintenance/forget-plan.js';
import { findPlannedSecrets, readGivenSecrets } from '../maintenance/forget-secrets.js';
import { ownLeftovers } from '../maintenance/store-files.js';
import type { ForgetOptions, Forgotten } from '../maintenance/types.js';
import { wipeOrWarn } from '../maintenance/wipe-free-pages.js';
import { planWiping } from '../maintenance/wipe-secrets.js';
import { listEntries } from '../store/entries.js';
import {
  addTombstone,
  forgottenCauses,
  removeTombstones,
  threadTombstoneId,
  titleTombstoneId,
} from '../store/forgotten.js';
import { listUndelivered } from '../store/injections.js';
import { idOfRecord } from '../store/mentions.js';
import { isPin } from '../store/pins.js';
import { recordsByKeys } from '../store/records.js';
import { removeRecords, removeThread, removeTitle } from '../store/remove.js';
import type { Store } from '../store/store.js';
import { resetAllImportProgress, resetImportProgress } from '../store/transcripts.js';
import { discoverAll } from '../threads/discover.js';
import { listForgottenNames } from '../threads/names.js';
import { findPinAuthor, refuseUserPin } from '../threads/pin-access.js';

/** Removes records and threads for good, wipes their secrets from all that stays, and says what else still holds them. */
export function forget(context: Context, names: string[], options: ForgetOptions): Forgotten {
  if (names.length === 0 && options.text === undefined)
    throw new UsageError('Name what to forget: a ref such as c_812f, a thread, or with --text what is on stdin.');
  const given = options.text === undefined ? [] : readGivenSecrets(options.text);
  const textCause = `text_${randomUUID().slice(0, 8)}`;
  if (!options.dryRun) requireDurable(context);
  const filter = new ImportFilter(context.store);
  sync(context, { threads: [options.thread, ...names], selectors: names });
  const targets = resolveTargets(context, names, options.thread);
  const transcripts = discoverAll(context);
  const { store } = context;
  const work = (): Omit<Forgotten, 'wiped'> => {
    filter.requireCurrent();
    const plan = planForgetting(store, targets);
    const { causes, spared } = findPlannedSecrets(store, plan);
    for (const secret of given) causes.set(secret, textCause);
    const wiping = planWiping(context, { causes, spared }, plan.records);
    if (findPinAuthor(context) === 'agent')
      for (const { record } of recordsByKeys(store, [...plan.records.keys(), ...wiping.holders]))
        if (isPin(record)) refuseUserPin(record, 'agent');
    const holders = findRemainingCopies(context, plan, transcripts, wiping);
    if (!options.dryRun) {
      applyPlan(store, plan);
      if (plan.records.size > 0) withdrawInjections(context);
      wiping.carryOut();
    }
    return {
      records: plan.records.size,
      threads: plan.threads.map(({ thread: { host, id } }) => ({ host, id })),
      secrets: { ...wiping.report, ...(given.length > 0 && !options.dryRun && { undo: textCause }) },
      ...holders,
    };
  };
  if (options.dryRun) return { ...work(), wiped: false };
  for (const file of ownLeftovers(context)) fs.rmSync(file, { recursive: true, force: true });
  const forgotten = store.write(work);
  reindexQueued(context);
  return { ...forgotten, wiped: wipeOrWarn(context) };
}

/** Lets later imports bring back what was forgotten under these names, if a transcript or a backup still has it. */
export function unforget(context: Context, names: string[]): { allowed: string[] } {
  if (names.length === 0) throw new UsageError('Name what may come back: a ref such as c_812f, or a thread.');
  requireDurable(context);
  const { store } = context;
  const causes = forgottenCauses(store);
  const allowed = names.map((name) => {
    const [found, ...more] = listForgottenNames(store, name);
    if (found && more.length === 0) return found;
    if (found) throw new UsageError(`"${name}" fits ${[found, ...more].slice(0, 5).join(', ')}. Give more of one.`);
    const states = causes.map(parseRef).flatMap((ref) => (ref?.prefix === 's' ? stateRef(ref.hex) : []));
    if (SELECTOR.test(name) && states.length > 0)
      throw new UsageError(
        `A forgotten state has no label such as "${name}" any more. Name it by its ref. Forgotten states: ${states.join(' ')}`,
      );
    const close = findNearest(name, causes, (cause) => [cause.slice(0, name.length), cause.slice(-name.length)]);
    throw new MemoryctlError(
      `Nothing was forgotten as "${name}".${close.length > 0 ? ` Nearest: ${close.join(', ')}.` : ''}`,
    );
  });
  store.write(() => {
    for (const cause of allowed) removeTombstones(store, cause);
    resetAllImportProgress(store);
  });
  return { allowed };
}

/** A waiting injection quotes records in short and without their ids, so it cannot be told which. */
function withdrawInjections(context: Context): void {
  const waiting = listUndelivered(context.store);
  if (waiting.length === 0) return;
  removeRecords(context.store, new Set(waiting));
  context.warn(
    'What inject had queued for a hook could quote this, and was withdrawn. Inject it again if it is needed.',
  );
}

function applyPlan(store: Store, { records, threads, touched, titles }: Plan): void {
  const tombstoneRecord = (key: number, after: string | null): void => {
    const { id = '', cause } = records.get(key) ?? {};
    if (cause !== undefined) addTombstone(store, { id, after, cause });
  };
  // A record keeps its first tombstone, and `touched` lists source threads before their forks.
  for (const thread of touched) {
    let previous: number | undefined;
    for (const { record } of listEntries(store, thread.key)) {
      if (!records.has(record)) previous = record;
      else tombstoneRecord(record, previous === undefined ? null : idOfRecord(store, previous));
    }
    // A reader's cursor can hold text of the last few records.
    resetImportProgress(store, thread);
  }
  for (const key of records.keys()) tombstoneRecord(key, null);
  for (const { thread, title, cause } of titles) {
    addTombstone(store, { id: titleTombstoneId(title), after: null, cause });
    removeTitle(store, thread.key);
  }
  for (const { thread, cause } of threads) {
    // Later runs and answers are new events, and are kept under the same name again.
    if (thread.kind !== 'run' && thread.kind !== 'consult')
      addTombstone(store, { id: threadTombstoneId(thread), after: null, cause });
    resetImportProgress(store, thread);
    removeThread(store, thread.key);
  }
  removeRecords(store, new Set(records.keys()));
}
