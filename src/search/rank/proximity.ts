/** A long text has most of any query's words somewhere. It is about the query only if it has them close together. */
import { stem } from '../../core/words.js';
import { readTexts, type Outline } from '../../store/search.js';
import type { Store } from '../../store/store.js';
import { sumWeights, type WeightedTerm, type WordMatch } from './by-words.js';

/** About a paragraph. */
const WINDOW_CHARACTERS = 400;
/** These bound the work. A longer text keeps the coverage of its whole, as an output does. */
const [MAX_BYTES, MAX_OCCURRENCES] = [64 << 10, 200];
/** Records of these kinds have most of their words in a compressed original, which is too slow to read for ranking. */
const WITH_ORIGINAL = ['command', 'edit', 'tool'];
/** A shorter stem is looked for only at the start of a word. */
const MIN_INNER_LETTERS = 4;

/** For each long text that has several of the terms, the coverage of its best window. */
export function measureWindows(store: Store, outlines: Outline[], words: Map<number, WordMatch>): Map<number, number> {
  const long = outlines.filter(
    ({ key, tag, bytes }) =>
      bytes > WINDOW_CHARACTERS &&
      bytes <= MAX_BYTES &&
      !WITH_ORIGINAL.includes(tag) &&
      (words.get(key)?.matched.length ?? 0) > 1,
  );
  const keys = long.map(({ key }) => key);
  const stems = new Map<WeightedTerm, string>();
  return new Map(
    readTexts(store, keys).map(([key, text]) => {
      const { matched, coverage } = words.get(key) as WordMatch;
      for (const term of matched) if (!stems.has(term)) stems.set(term, stemLongestWord(term.phrase));
      return [key, (coverage * weighBestWindow(text.toLowerCase(), matched, stems)) / sumWeights(matched)];
    }),
  );
}

function weighBestWindow(text: string, terms: WeightedTerm[], stems: Map<WeightedTerm, string>): number {
  const places = terms.map((term) => findOccurrences(text, stems.get(term) as string));
  const cursors = terms.map(() => 0);
  let best = 0;
  // Each round weighs the window that starts at the earliest occurrence left, and then passes that occurrence.
  for (;;) {
    let [start, earliest, weight] = [Infinity, -1, 0];
    for (let term = 0; term < terms.length; term++) {
      const at = places[term]?.[cursors[term] as number] ?? Infinity;
      if (at < start) [start, earliest] = [at, term];
    }
    for (let term = 0; term < terms.length; term++) {
      const own = places[term] as number[];
      // The index stems otherwise, and ignores accents. A term that only the index found counts in every window.
      if (own.length === 0 || (own[cursors[term] as number] ?? Infinity) - start <= WINDOW_CHARACTERS)
        weight += (terms[term] as WeightedTerm).weight;
    }
    best = Math.max(best, weight);
    if (earliest < 0) return best;
    (cursors[earliest] as number)++;
  }
}

function findOccurrences(text: string, sought: string): number[] {
  const found: number[] = [];
  for (let at = text.indexOf(sought); at >= 0 && found.length < MAX_OCCURRENCES; at = text.indexOf(sought, at + 1))
    if (sought.length >= MIN_INNER_LETTERS || !/[a-z]/.test(text.charAt(at - 1))) found.push(at);
  return found;
}

function stemLongestWord(phrase: string): string {
  return stem(phrase.split(' ').reduce((longest, word) => (word.length > longest.length ? word : longest)));
}
