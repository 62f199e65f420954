import { recordByKey } from '../../store/records.js';
import type { Store } from '../../store/store.js';
import { countPostings, readPostings } from '../../store/words.js';
import { readSearchable } from '../indexing/chunks.js';
import type { WeightedTerm } from '../rank/by-words.js';
import { indexable, splitCamelCase } from './terms.js';

const MAX_CORRECTIONS = 3;
/** Short words are one typo away from many others. Inside an identifier, the other parts confirm a correction. */
const [MIN_LETTERS_IN_NAME, MIN_LETTERS_ALONE, MAX_LETTERS] = [3, 6, 48];
/** In a longer query, an unknown plain word is more likely a synonym than a typo. */
const MAX_PLAIN_TERMS = 3;
const [GUESSES_IN_NAME, GUESSES_ALONE] = [48, 12];
const RECORDS_READ = 10;
const WORD = /[A-Za-z\d]+/g;

/** Maps each query word that no record contains to a word, one typo away, that some record does. */
export function findCorrections(store: Store, query: string, terms: WeightedTerm[]): Map<string, string> {
  const unknown = terms.filter((term) => term.hits === 0 && !term.prefix);
  const found = new Map<string, string>();
  let tries = 0;
  for (const word of new Set(query.match(WORD))) {
    const lower = word.toLowerCase();
    if (word.length > MAX_LETTERS || !unknown.some((term) => term.phrase === lower)) continue;
    const name = unknown.find((term) => term.identifier && term.phrase.split(' ').includes(lower))?.phrase.split(' ');
    const letters = word.replace(/\d/g, '').length;
    if (name ? letters < MIN_LETTERS_IN_NAME : letters < MIN_LETTERS_ALONE || terms.length > MAX_PLAIN_TERMS) continue;
    if (tries === MAX_CORRECTIONS) break;
    tries++;
    const other =
      findSpelling(store, listTypos(lower, name !== undefined), name ?? [lower], name?.indexOf(lower) ?? 0) ??
      correctPart(store, word, unknown);
    if (other) found.set(word, other);
  }
  return found;
}

export function applyCorrections(query: string, words: Map<string, string>): string {
  return query.replace(WORD, (word) => words.get(word) ?? word);
}

/** Corrects one part of a camelCase name. Records may have only its parts, in a longer name or with underscores. */
function correctPart(store: Store, word: string, unknown: WeightedTerm[]): string | undefined {
  const parts = splitCamelCase(word).split(' ');
  const name = parts.map((part) => part.toLowerCase());
  if (parts.length < 2 || !unknown.some((term) => term.phrase === name.join(' '))) return undefined;
  const at = countPostings(store, name).indexOf(0);
  const part = name[at] ?? '';
  const other = part.length >= MIN_LETTERS_IN_NAME && findSpelling(store, listTypos(part, true), name, at);
  if (!other) return undefined;
  const first = /^[A-Z]/.test(parts[at] ?? '') ? other.charAt(0).toUpperCase() : other.charAt(0).toLowerCase();
  return parts.with(at, first + other.slice(1).toLowerCase()).join('');
}

/**
 * Picks the most common guess for word `at` of `name`, as a record spells it. The records must be read, since the index
 * has only stems, which many non-words share.
 */
function findSpelling(store: Store, guesses: string[], name: string[], at: number): string | undefined {
  const counts = countPostings(store, guesses);
  const byCount = new Map(guesses.map((guess, index) => [guess, counts[index] ?? 0]));
  const stems = [...new Set(counts)].filter((count) => count > 0).sort((a, b) => b - a);
  const likely = stems.flatMap((count) => guesses.filter((guess) => byCount.get(guess) === count).slice(0, 3));
  const keys = new Set(
    likely
      .slice(0, name.length > 1 ? GUESSES_IN_NAME : GUESSES_ALONE)
      .flatMap((guess) => readPostings(store, { phrase: name.with(at, guess).join(' ') }, RECORDS_READ)),
  );
  // Compares only the first letters of the other words, since the index ignores their endings.
  const starts = name.map((each) => each.slice(0, 3));
  for (const key of [...keys].slice(0, 2 * RECORDS_READ)) {
    const { head, body } = readSearchable(store, recordByKey(store, key));
    const words = indexable(`${head}\n${body}`).match(WORD) ?? [];
    const isInName = (index: number): boolean =>
      starts.every((start, each) => each === at || words[index - at + each]?.toLowerCase().startsWith(start));
    const written = words.find((word, index) => byCount.get(word.toLowerCase()) && isInName(index));
    if (written) return written;
  }
  return undefined;
}

/**
 * Lists the words one typo away: two letters swapped, or one added or left out. A replaced letter counts only in an
 * identifier, since in prose it often makes another word. Digits never change: E0382 is not a misspelt E0383.
 */
function listTypos(word: string, inName: boolean): string[] {
  const allSplits = Array.from({ length: word.length + 1 }, (_, at) => [word.slice(0, at), word.slice(at)] as const);
  const splits = allSplits.slice(inName ? 0 : 1);
  const atLetters = splits.filter(([, rest]) => /^[a-z]/.test(rest));
  // Without its last letter a plain word is often another one, as "stripe" and "planet" are.
  const canDropLetter = ([start, rest]: readonly [string, string]): boolean =>
    inName || rest.length > 1 || start.endsWith(rest);
  const letters = [...'abcdefghijklmnopqrstuvwxyz'];
  const typos = [
    ...atLetters.map(([start, rest]) => start + rest.charAt(1) + rest.charAt(0) + rest.slice(2)),
    ...atLetters.filter(canDropLetter).map(([start, rest]) => start + rest.slice(1)),
    ...splits.flatMap(([start, rest]) => letters.map((letter) => start + letter + rest)),
    ...(inName ? atLetters : []).flatMap(([start, rest]) => letters.map((letter) => start + letter + rest.slice(1))),
  ];
  return [...new Set(typos)];
}
