/** A long text has most of any query's words somewhere. It is about the query only if it has them close together. */
import { stem } from '../../core/words.js';
import { readTexts, type Outline } from '../../store/search.js';
import type { Store } from '../../store/store.js';
import { sumWeights, type WeightedTerm, type WordMatch } from './by-words.js';

/** About a paragraph. */
const WINDOW_CHARACTERS = 400;
/** These bound the work: the bytes that one search reads, and the occurrences of a term in one text. */
const [MAX_BYTES, MAX_OCCURRENCES] = [192 << 10, 50];
/** The share of its coverage that is assumed for a text which was not read. */
const UNREAD_SHARE = 0.5;
/** Records of these kinds have most of their words in a compressed original, which is too slow to read for ranking. */
const WITH_ORIGINAL = ['command', 'edit', 'tool'];
/** A shorter stem is looked for only at the start of a word. */
const MIN_INNER_LETTERS = 4;

/** For each long text that has several of the terms, the coverage of its best window. */
export function measureWindows(store: Store, outlines: Outline[], words: Map<number, WordMatch>): Map<number, number> {
  const matchOf = (key: number): WordMatch => words.get(key) as WordMatch;
  const promise = ({ key }: Outline): number => matchOf(key).coverage + matchOf(key).bm25;
  const long = outlines
    .filter(
      ({ key, tag, bytes }) =>
        bytes > WINDOW_CHARACTERS && !WITH_ORIGINAL.includes(tag) && (words.get(key)?.matched.length ?? 0) > 1,
    )
    .sort((a, b) => promise(b) - promise(a));
  const windows = new Map(long.map(({ key }) => [key, UNREAD_SHARE * matchOf(key).coverage]));
  const keys: number[] = [];
  let room = MAX_BYTES;
  for (const { key, bytes } of long) {
    if (bytes > room) continue;
    room -= bytes;
    keys.push(key);
  }
  const stems = new Map<WeightedTerm, string>();
  for (const [key, text] of readTexts(store, keys)) {
    const { matched, coverage } = matchOf(key);
    for (const term of matched) if (!stems.has(term)) stems.set(term, stemLongestWord(term.phrase));
    windows.set(key, (coverage * weighBestWindow(text.toLowerCase(), matched, stems)) / sumWeights(matched));
  }
  return windows;
}

/** Plain loops and numbers: this runs once in a process, before V8 has optimised it. */
function weighBestWindow(text: string, terms: WeightedTerm[], stems: Map<WeightedTerm, string>): number {
  const count = terms.length;
  /** Each is a term's offset in the text, times `count`, plus the term's index. */
  const occurrences: number[] = [];
  let weight = 0;
  for (let index = 0; index < count; index++) {
    const term = terms[index] as WeightedTerm;
    const sought = stems.get(term) as string;
    const before = occurrences.length;
    for (let at = text.indexOf(sought); at >= 0 && occurrences.length - before < MAX_OCCURRENCES;) {
      if (sought.length >= MIN_INNER_LETTERS || !/[a-z]/.test(text.charAt(at - 1)))
        occurrences.push(at * count + index);
      at = text.indexOf(sought, at + 1);
    }
    // The index stems otherwise, and ignores accents. A term that only the index found counts in every window.
    if (occurrences.length === before) weight += term.weight;
  }
  const sorted = new Int32Array(occurrences).sort();
  const inWindow = new Uint16Array(count);
  let best = weight;
  for (let first = 0, last = 0; last < sorted.length; last++) {
    const added = sorted[last] as number;
    if ((inWindow[added % count] as number)++ === 0) weight += (terms[added % count] as WeightedTerm).weight;
    while (added - (sorted[first] as number) > WINDOW_CHARACTERS * count) {
      const index = (sorted[first++] as number) % count;
      if (--(inWindow[index] as number) === 0) weight -= (terms[index] as WeightedTerm).weight;
    }
    if (weight > best) best = weight;
  }
  return best;
}

function stemLongestWord(phrase: string): string {
  return stem(phrase.split(' ').reduce((longest, word) => (word.length > longest.length ? word : longest)));
}
