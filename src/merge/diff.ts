import { diffWordsWithSpace } from 'diff';
import type { StateRecord } from '../core/records.js';
import { KINDS, type Kind } from '../states/kinds.js';
import { parseSummary, type Item } from '../states/summary.js';
import { anchorsOf, plain, wordsOf } from '../states/terms.js';
import { claimsOf, restatement, statementsOf, type Statements } from './claims.js';
import { sharedCount, TermIndex } from './term-index.js';
import { splitMark, summaryOf } from './wording.js';

export interface DiffItem {
  text: string;
  kind: Kind;
  section: string;
}

export interface StateDiff {
  /** Most important first. */
  dropped: DiffItem[];
  added: DiffItem[];
  changed: { before: string; after: string }[];
  kept: number;
}

export interface MarkedRun {
  text: string;
  change?: 'removed' | 'added';
}

interface Entry {
  item: Item;
  key: string;
  words: Set<string>;
}

/** The share of their words that two items must have in common to be one item, changed. */
const ALIKE = 0.6;
const NUMBERED = /\b(?:bug|pr|task|step|issue|phase|item|option|part|round|fix|test) #?\d+/i;
const MOST_EDITS = 2000;

/** Compares two readable states item by item. */
export function diffStates(older: StateRecord, newer: StateRecord): StateDiff {
  const [olds, news] = [entriesOf(older), entriesOf(newer)];
  const [oldKeys, newKeys] = [new Set(olds.map(({ key }) => key)), new Set(news.map(({ key }) => key))];
  const gone = olds.filter(({ key }) => !newKeys.has(key));
  const fresh = news.filter(({ key }) => !oldKeys.has(key));
  const pairs = pairUp(gone, fresh);
  const paired = new Set(pairs.values());
  const statements = statementsOf(news.map(({ item }) => item));
  const dropped = gone.filter((entry) => !pairs.has(entry) && !isRewordedRule(entry.item, statements));
  return {
    dropped: byImportance(dropped.map(diffItem), (item) => item),
    added: fresh.filter((entry) => !paired.has(entry)).map(diffItem),
    changed: gone.flatMap((entry) => {
      const after = pairs.get(entry)?.item.text;
      return after === undefined ? [] : { before: entry.item.text, after };
    }),
    kept: olds.length - dropped.length - pairs.size,
  };
}

/** For example `Access tokens last [-30-]{+15+} minutes`. */
export function markChanges(before: string, after: string): string {
  return markedRuns(before, after)
    .map((run) => run.text)
    .join('');
}

/** What `markChanges` gives, in runs that can be coloured. */
export function markedRuns(before: string, after: string): MarkedRun[] {
  const changes = diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS });
  const runs: MarkedRun[] = [];
  let [removed, added] = changes ? ['', ''] : [before, after];
  const flush = (): void => {
    if (removed) runs.push({ text: `[-${removed}-]`, change: 'removed' });
    if (added) runs.push({ text: `{+${added}+}`, change: 'added' });
    removed = added = '';
  };
  changes?.forEach((change, at) => {
    // A space that two changed phrases happen to share would cut them into single words.
    const bridges = change.value === ' ' && removed && added && at < changes.length - 1;
    if (change.removed || (bridges && !change.added)) removed += change.value;
    if (change.added || (bridges && !change.removed)) added += change.value;
    if (change.added || change.removed || bridges) return;
    flush();
    runs.push({ text: change.value });
  });
  flush();
  return runs;
}

/** The user's rules first, listings and old to-dos last; otherwise in the order given. */
export function byImportance<T>(entries: T[], itemOf: (entry: T) => DiffItem): T[] {
  return entries.toSorted((a, b) => KINDS.indexOf(itemOf(a).kind) - KINDS.indexOf(itemOf(b).kind));
}

function entriesOf(state: StateRecord): Entry[] {
  return parseSummary(summaryOf(state)).map((item) => {
    const text = splitMark(item.text).rest;
    return { item, key: plain(text), words: new Set(wordsOf(text)) };
  });
}

/** Reporting a rule as dropped is an alarm, so it is looked for in other words too. */
function isRewordedRule({ pieces }: Item, statements: Statements): boolean {
  if (!pieces.every(({ kind }) => kind === 'user')) return false;
  const claims = pieces.flatMap(claimsOf);
  return claims.length > 0 && claims.every((claim) => restatement(claim, statements));
}

/** The likest pairs first, so that an item is not taken by a worse match that merely comes earlier. */
function pairUp(gone: Entry[], fresh: Entry[]): Map<Entry, Entry> {
  const index = new TermIndex<Entry>();
  for (const entry of fresh) index.add(entry, entry.words);
  const matches = gone
    .flatMap((before) => index.closest(before.words).map((after) => ({ before, after, by: likeness(before, after) })))
    .filter(({ before, after, by }) => by >= ALIKE && sameSubject(before.item, after.item))
    .sort((a, b) => b.by - a.by);
  const pairs = new Map<Entry, Entry>();
  const taken = new Set<Entry>();
  for (const { before, after } of matches) {
    if (pairs.has(before) || taken.has(after)) continue;
    pairs.set(before, after);
    taken.add(after);
  }
  return pairs;
}

function likeness(a: Entry, b: Entry): number {
  return (2 * sharedCount(a.words, b.words)) / (a.words.size + b.words.size);
}

/** "Bug 1 fix" and "Bug 2 fix", or notes on two files, are more alike than true rewordings are. */
function sameSubject(a: Item, b: Item): boolean {
  const [first, second] = [subjectOf(a), subjectOf(b)];
  return !first || !second || first === second;
}

function subjectOf({ text, kind }: Item): string | undefined {
  const head = text.slice(0, 200);
  const file = kind === 'file' || kind === 'code' ? anchorsOf(head).names[0] : undefined;
  return file ?? NUMBERED.exec(head.slice(0, 40))?.[0].toLowerCase();
}

function diffItem({ item: { text, kind, section } }: Entry): DiffItem {
  return { text, kind, section };
}
