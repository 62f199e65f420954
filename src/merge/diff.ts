import { diffWordsWithSpace } from 'diff';
import type { StateRecord } from '../core/records.js';
import { KINDS, type Kind } from '../states/kinds.js';
import { parseSummary, type Item } from '../states/summary.js';
import { findAnchors, normalizeText, extractWords } from '../states/terms.js';
import { splitClaims, findRestatement, listStatements, type Statement } from './claims.js';
import { countShared, TermIndex } from './term-index.js';
import { splitMark, maskedSummary } from './wording.js';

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

export interface MarkedSegment {
  text: string;
  change?: 'removed' | 'added';
}

interface Entry {
  item: Item;
  key: string;
  words: Set<string>;
}

/** Two items with this share of their words in common count as one item that changed. */
const MIN_SIMILARITY = 0.6;
const NUMBERED = /\b(?:bug|pr|task|step|issue|phase|item|option|part|round|fix|test) #?\d+/i;
const MAX_EDITS = 2000;

/** Compares two readable states item by item. */
export function diffStates(older: StateRecord, newer: StateRecord): StateDiff {
  const [olds, news] = [parseEntries(older), parseEntries(newer)];
  const [oldKeys, newKeys] = [new Set(olds.map(({ key }) => key)), new Set(news.map(({ key }) => key))];
  const gone = olds.filter(({ key }) => !newKeys.has(key));
  const fresh = news.filter(({ key }) => !oldKeys.has(key));
  const pairs = pairUp(gone, fresh);
  const paired = new Set(pairs.values());
  const statements = listStatements(news.map(({ item }) => item));
  const dropped = gone.filter((entry) => !pairs.has(entry) && !isRewordedRule(entry.item, statements));
  return {
    dropped: dropped.map(toDiffItem).sort(byImportance),
    added: fresh.filter((entry) => !paired.has(entry)).map(toDiffItem),
    changed: gone.flatMap((entry) => {
      const after = pairs.get(entry)?.item.text;
      return after === undefined ? [] : { before: entry.item.text, after };
    }),
    kept: olds.length - dropped.length - pairs.size,
  };
}

/** For example `Access tokens last [-30-]{+15+} minutes`. */
export function markChanges(before: string, after: string): string {
  return markChangeSegments(before, after)
    .map((segment) => segment.text)
    .join('');
}

/** The text of `markChanges`, in segments that can be coloured. */
export function markChangeSegments(before: string, after: string): MarkedSegment[] {
  const changes = diffWordsWithSpace(before, after, { maxEditLength: MAX_EDITS });
  const segments: MarkedSegment[] = [];
  let [removed, added] = changes ? ['', ''] : [before, after];
  const flush = (): void => {
    if (removed) segments.push({ text: `[-${removed}-]`, change: 'removed' });
    if (added) segments.push({ text: `{+${added}+}`, change: 'added' });
    removed = '';
    added = '';
  };
  changes?.forEach((change, at) => {
    // A shared space between two changes joins them, so that a changed phrase is not cut into single words.
    const bridges = change.value === ' ' && removed && added && at < changes.length - 1;
    if (change.removed || (bridges && !change.added)) removed += change.value;
    if (change.added || (bridges && !change.removed)) added += change.value;
    if (change.added || change.removed || bridges) return;
    flush();
    segments.push({ text: change.value });
  });
  flush();
  return segments;
}

/** The user's rules first, code blocks and old to-dos last; otherwise in the order given. */
export function byImportance(a: DiffItem, b: DiffItem): number {
  return KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind);
}

function parseEntries(state: StateRecord): Entry[] {
  return parseSummary(maskedSummary(state)).map((item) => {
    const text = splitMark(item.text).rest;
    return { item, key: normalizeText(text), words: new Set(extractWords(text)) };
  });
}

/** Whether the item is a rule that the newer state has in other words, and so must not be reported as dropped. */
function isRewordedRule({ pieces }: Item, statements: Statement[]): boolean {
  if (!pieces.every(({ kind }) => kind === 'user')) return false;
  const claims = pieces.flatMap(splitClaims);
  return claims.length > 0 && claims.every((claim) => findRestatement(claim, statements));
}

/** Pairs removed items with added ones, the most similar first. */
function pairUp(gone: Entry[], fresh: Entry[]): Map<Entry, Entry> {
  const index = new TermIndex<Entry>();
  for (const entry of fresh) index.add(entry, entry.words);
  const matches = gone
    .flatMap((before) => index.closest(before.words).map((after) => ({ before, after, by: similarity(before, after) })))
    .filter(({ before, after, by }) => by >= MIN_SIMILARITY && sameSubject(before.item, after.item))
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

function similarity(a: Entry, b: Entry): number {
  return (2 * countShared(a.words, b.words)) / (a.words.size + b.words.size);
}

/** Tells apart similar items on different subjects, such as "Bug 1 fix" and "Bug 2 fix", or notes on two files. */
function sameSubject(a: Item, b: Item): boolean {
  const [first, second] = [findSubject(a), findSubject(b)];
  return !first || !second || first === second;
}

function findSubject({ text, kind }: Item): string | undefined {
  const head = text.slice(0, 200);
  const file = kind === 'file' || kind === 'code' ? findAnchors(head).names[0] : undefined;
  return file ?? NUMBERED.exec(head.slice(0, 40))?.[0].toLowerCase();
}

function toDiffItem({ item: { text, kind, section } }: Entry): DiffItem {
  return { text, kind, section };
}
