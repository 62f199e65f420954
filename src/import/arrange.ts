import type { Entry } from '../store/entries.js';

/** A record's key, or for a forgotten record the key of the one before it (null if it was the first). */
export type Anchor = number | { after: number | null };

/** A change to a thread's order, in terms of record keys. */
export type Step = { type: 'place'; entry: Entry } | { type: 'undo' | 'redo'; from?: Anchor; until?: Anchor };

/**
 * A thread's entries after an import. An incremental read appends. A read from the start sets the order of all that it
 * saw, and the other entries keep their places, since the store outlives the transcript. The steps' entries are changed
 * in place, because there can be millions.
 */
export function arrange(before: Entry[], steps: Iterable<Step>, fromStart: boolean): Entry[] {
  const entries = fromStart ? [] : before.map((entry) => ({ ...entry }));
  const positions = new Map<number, number>();
  entries.forEach((entry, position) => positions.set(entry.record, position));
  const positionOf = (anchor: Anchor = -1): number | undefined => {
    if (typeof anchor === 'number') return positions.get(anchor);
    return anchor.after === null ? 0 : (positions.get(anchor.after) ?? entries.length) + 1;
  };
  for (const step of steps) {
    if (step.type === 'place') {
      if (!positions.has(step.entry.record)) positions.set(step.entry.record, entries.push(step.entry) - 1);
      continue;
    }
    const from = positionOf(step.from) ?? entries.length;
    for (const entry of entries.slice(from, positionOf(step.until))) entry.live = Number(step.type === 'redo');
  }
  return fromStart ? interleave(before, entries, (record) => positions.has(record)) : entries;
}

/**
 * Makes each of these entries live or undone with the entry after it. A hook runs before the host saves the prompt or
 * the tool's result, and what it gave is rewound with that.
 */
export function tieToNext(entries: Entry[], records: number[]): void {
  for (const record of records.toReversed()) {
    const index = entries.findLastIndex((entry) => entry.record === record);
    const [entry, next] = [entries[index], entries[index + 1]];
    if (entry && next) entries[index] = { ...entry, live: next.live };
  }
}

/** Whether a read from the start has nothing new and ends early, as an old copy or a truncated file does. */
export function isOlderCopy(before: Entry[], read: Set<number>): boolean {
  const last = before.at(-1);
  return (
    last !== undefined &&
    !read.has(last.record) &&
    before.filter((entry) => read.has(entry.record)).length === read.size
  );
}

/** Puts the entries of `base` first, then the thread's own. */
export function inherit(base: Entry[], own: Entry[]): Entry[] {
  const inherited = new Set(base.map((entry) => entry.record));
  const undone = new Set(own.filter((entry) => !entry.live).map((entry) => entry.record));
  return [
    ...base.map((entry) => ({ ...entry, live: Number(!undone.has(entry.record)) })),
    ...own.filter((entry) => !inherited.has(entry.record)),
  ];
}

/** The live entries through `record`. If `record` was undone later, the undone run that leads up to it is included. */
export function historyThrough(entries: Entry[], record: number): Entry[] {
  const through = entries.slice(0, entries.findIndex((entry) => entry.record === record) + 1);
  const lastLive = through.findLastIndex((entry) => entry.live);
  return through.filter((entry, position) => entry.live || position > lastLive);
}

/** Returns `fresh`, with each entry that only `before` has inserted after the entry that it followed. */
function interleave(before: Entry[], fresh: Entry[], isFresh: (record: number) => boolean): Entry[] {
  const followers = new Map<number | undefined, Entry[]>();
  let anchor: number | undefined;
  for (const entry of before) {
    if (isFresh(entry.record)) anchor = entry.record;
    else if (!followers.get(anchor)?.push(entry)) followers.set(anchor, [entry]);
  }
  if (followers.size === 0) return fresh;
  const result = followers.get(undefined) ?? [];
  for (const entry of fresh) for (const each of [entry, ...(followers.get(entry.record) ?? [])]) result.push(each);
  return result;
}
