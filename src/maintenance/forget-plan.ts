import type { Context } from '../context/context.js';
import { CLONE_TITLE, HANDOFF_TITLE } from '../core/clone.js';
import { UsageError } from '../core/errors.js';
import { formatRef } from '../core/ids.js';
import type { MemoryRecord } from '../core/records.js';
import { MASK } from '../core/redact.js';
import { listEntries, listPlaces } from '../store/entries.js';
import { idOfRecord, findDerivedRecords } from '../store/mentions.js';
import { recordByKey, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { listClones, listSubagents, threadByKey, listStoredThreads, type Thread } from '../store/threads.js';
import { requireThread, readThreadTitle } from '../threads/names.js';
import { requireRecord, selectStates } from '../threads/selectors.js';

export type Target = { stored: Stored } | { thread: Thread };

/** All that one `forget` removes. A cause is the name under which it can be undone. */
export interface Plan {
  /** A bundle's copy has no cause, so that its original can still be imported. */
  records: Map<number, { id: string; cause?: string }>;
  /** The records that were named one by one. */
  named: Stored[];
  threads: { thread: Thread; cause: string }[];
  /** Every thread that has one of the records: the originals, then the clones. */
  touched: Thread[];
  /** The titles that repeat what is forgotten. */
  titles: { thread: Thread; title: string; cause: string }[];
  /** How many records of the forgotten threads each other thread keeps. */
  shared: Map<number, number>;
}

/** A state named by its place in a thread. */
export const SELECTOR = /@|^(?:latest|n\d+)(?:$|\.\.)/;
const TITLE_CHARACTERS = 8;

/** Finds what each name means: a ref, a state's selector, or else a thread. */
export function resolveTargets(context: Context, names: string[], thread: string | undefined): Target[] {
  const { store } = context;
  return names.flatMap((name): Target[] => {
    if (name.trim() === '') throw new UsageError('The name of what to forget is empty.');
    const isThread = listStoredThreads(store).some(({ id }) => id === name);
    if (!isThread && /^[scm]_[^@]*$/i.test(name)) return [{ stored: requireRecord(store, name) }];
    if (isThread || !SELECTOR.test(name)) return [{ thread: requireThread(store, name) }];
    const states = selectStates(context, [name], { thread, writing: true }).flat();
    return states.map(({ state }) => ({ stored: requireRecord(store, `s_${state.id}`) }));
  });
}

/**
 * A named record is removed from every thread. A named thread is removed with its subagents, runs and merges, and its
 * records are removed from its clones. Records that it shares with a fork or with its own source stay.
 */
export function planForgetting(store: Store, targets: Target[]): Plan {
  const named = targets.flatMap((target) => ('stored' in target ? target.stored : []));
  const records: Plan['records'] = new Map();
  for (const { key, record } of named) records.set(key, { id: record.id, cause: formatCause(record) });
  const threads = new Map<number, Plan['threads'][number]>();
  for (const { thread: head } of targets.filter((target) => 'thread' in target)) {
    for (const thread of [head, ...listSubagents(store, head)])
      threads.set(thread.key, { thread, cause: `${head.host}:${head.id}` });
  }
  const shared = new Map<number, number>();
  for (const { thread, cause } of threads.values()) {
    const isCopy = (key: number): boolean => thread.kind === 'bundle' && recordByKey(store, key).record.copy === true;
    const descendants = findDescendants(store, thread);
    for (const { record } of listEntries(store, thread.key)) {
      if (records.has(record)) continue;
      const keepers = listPlaces(store, record).filter(
        (place) => !threads.has(place.thread) && !descendants.has(place.thread),
      );
      for (const keeper of keepers) shared.set(keeper.thread, (shared.get(keeper.thread) ?? 0) + 1);
      if (keepers.length === 0)
        records.set(record, { id: idOfRecord(store, record), cause: isCopy(record) ? undefined : cause });
    }
  }
  addDerivedStates(store, records, named);
  const places = [...records.keys()].flatMap((key) => listPlaces(store, key));
  const touched = [...new Set(places.map((place) => place.thread))]
    .map((key) => threadByKey(store, key))
    .sort((a, b) => Number(a.cloneOf !== null) - Number(b.cloneOf !== null) || a.key - b.key);
  const texts = [
    ...named.map(({ record }) => ({ text: recordText(record), cause: formatCause(record) })),
    ...[...threads.values()].map(({ thread, cause }) => ({ text: readThreadTitle(store, thread), cause })),
  ];
  const titles = touched.flatMap((thread) => {
    const { title } = thread;
    const source = title !== null && !threads.has(thread.key) && texts.find(({ text }) => titleQuotes(title, text));
    return source ? [{ thread, title, cause: source.cause }] : [];
  });
  return { records, named, threads: [...threads.values()], touched, titles, shared };
}

export function recordText(record: MemoryRecord): string {
  return record.type === 'command' ? record.command : record.text;
}

export function collapseSpaces(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** Adds the merges, checkpoints and other states that were made from the forgotten threads, and from those in turn. */
function addDerivedStates(store: Store, records: Plan['records'], named: Stored[]): void {
  const namedKeys = new Set(named.map(({ key }) => key));
  const idsByCause = new Map<string | undefined, Set<string>>();
  for (const [key, { id, cause }] of records)
    if (!namedKeys.has(key)) idsByCause.set(cause, (idsByCause.get(cause) ?? new Set<string>()).add(id));
  for (const [cause, ids] of idsByCause) {
    for (let sources = ids; sources.size > 0;) {
      const made = findDerivedRecords(store, sources)
        .map((key) => recordByKey(store, key))
        .filter(({ key, record }) => !records.has(key) && (record.type !== 'state' || (record.merge ?? record.made)));
      for (const { key, record } of made) records.set(key, { id: record.id, cause });
      sources = new Set(made.map(({ record }) => record.id));
    }
  }
}

function formatCause(record: MemoryRecord): string {
  return `${formatRef(record).slice(0, 2)}${record.id}`;
}

/** The threads that got its records from it: its clones, their clones, and any bundle if it is an original. */
function findDescendants(store: Store, thread: Thread): Set<number> {
  const found = new Map([[thread.key, thread]]);
  for (const each of found.values()) for (const clone of listClones(store, each)) found.set(clone.key, clone);
  const isSource = thread.kind !== 'bundle' && thread.cloneOf === null;
  const bundles = isSource ? listStoredThreads(store).filter(({ kind }) => kind === 'bundle') : [];
  return new Set([...found.keys(), ...bundles.map(({ key }) => key)]);
}

/** Hosts and clones often name a thread after the start of its first message. */
function titleQuotes(title: string, text: string): boolean {
  const own = title.replace(new RegExp(`^(?:${CLONE_TITLE}|${HANDOFF_TITLE}[^:]*: )`), '');
  const [start = ''] = collapseSpaces(own)
    .replaceAll(MASK, '…')
    .split(/…|\.\.\.|\*\*\*/, 1);
  return start.length >= TITLE_CHARACTERS && collapseSpaces(text).includes(start.trimEnd());
}
