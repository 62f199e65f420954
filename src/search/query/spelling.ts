import { recordByKey } from '../../store/records.js';
import type { Store } from '../../store/store.js';
import { countHolders, holdersOf } from '../../store/words.js';
import { searchableIn } from '../indexing/chunks.js';
import type { WeightedTerm } from '../rank/by-words.js';
import { indexable, splitCamelCase } from './terms.js';

const MOST_RESPELT = 3;
/** A short word is one slip away from many others. Within a name, the rest of the name vouches for it. */
const [LEAST_IN_NAME, LEAST_ALONE, MOST_LETTERS] = [3, 6, 48];
/** In a longer question, a plain word that no record has is more likely a synonym than a slip. */
const MOST_PLAIN_TERMS = 3;
const [GUESSES_IN_NAME, GUESSES_ALONE] = [48, 12];
const RECORDS_READ = 10;
const WORD = /[A-Za-z\d]+/g;

/** The words of the query that no record holds, each with a word one slip away that some record does. */
export function respellings(store: Store, query: string, terms: WeightedTerm[]): Map<string, string> {
  const unknown = terms.filter((term) => term.hits === 0 && !term.prefix);
  const found = new Map<string, string>();
  let tries = 0;
  for (const word of new Set(query.match(WORD))) {
    const lower = word.toLowerCase();
    if (word.length > MOST_LETTERS || !unknown.some((term) => term.phrase === lower)) continue;
    const name = unknown.find((term) => term.identifier && term.phrase.split(' ').includes(lower))?.phrase.split(' ');
    const letters = word.replace(/\d/g, '').length;
    if (name ? letters < LEAST_IN_NAME : letters < LEAST_ALONE || terms.length > MOST_PLAIN_TERMS) continue;
    if (++tries > MOST_RESPELT) break;
    const other =
      writtenAs(store, slipsOf(lower, name !== undefined), name ?? [lower], name?.indexOf(lower) ?? 0) ??
      withPartRespelt(store, word, unknown);
    if (other) found.set(word, other);
  }
  return found;
}

export function respelt(query: string, words: Map<string, string>): string {
  return query.replace(WORD, (word) => words.get(word) ?? word);
}

/** A camelCase name may be a piece of a longer one, or be written with underscores. Then only its parts are known. */
function withPartRespelt(store: Store, word: string, unknown: WeightedTerm[]): string | undefined {
  const parts = splitCamelCase(word).split(' ');
  const name = parts.map((part) => part.toLowerCase());
  if (parts.length < 2 || !unknown.some((term) => term.phrase === name.join(' '))) return undefined;
  const at = countHolders(store, name).indexOf(0);
  const part = name[at] ?? '';
  const other = part.length >= LEAST_IN_NAME && writtenAs(store, slipsOf(part, true), name, at);
  if (!other) return undefined;
  const first = /^[A-Z]/.test(parts[at] ?? '') ? other.charAt(0).toUpperCase() : other.charAt(0).toLowerCase();
  return parts.with(at, first + other.slice(1).toLowerCase()).join('');
}

/**
 * The commonest of the guesses for the word `at` its place in `name`, as a record writes it there. The index knows only
 * stems, which many a non-word shares.
 */
function writtenAs(store: Store, guesses: string[], name: string[], at: number): string | undefined {
  const counts = countHolders(store, guesses);
  const byCount = new Map(guesses.map((guess, index) => [guess, counts[index] ?? 0]));
  const stems = [...new Set(counts)].filter((count) => count > 0).sort((a, b) => b - a);
  const likely = stems.flatMap((count) => guesses.filter((guess) => byCount.get(guess) === count).slice(0, 3));
  const keys = new Set(
    likely
      .slice(0, name.length > 1 ? GUESSES_IN_NAME : GUESSES_ALONE)
      .flatMap((guess) => holdersOf(store, { phrase: name.with(at, guess).join(' ') }, RECORDS_READ)),
  );
  // The neighbours' first letters will do, since their endings may differ as the index allows.
  const starts = name.map((each) => each.slice(0, 3));
  for (const key of [...keys].slice(0, 2 * RECORDS_READ)) {
    const { head, body } = searchableIn(store, recordByKey(store, key));
    const words = indexable(`${head}\n${body}`).match(WORD) ?? [];
    const isInName = (index: number): boolean =>
      starts.every((start, each) => each === at || words[index - at + each]?.toLowerCase().startsWith(start));
    const written = words.find((word, index) => byCount.get(word.toLowerCase()) && isInName(index));
    if (written) return written;
  }
  return undefined;
}

/**
 * Two letters swapped, or one added or left out; in a name, also a wrong one, which in prose makes another word.
 * Never a digit: E0382 is not a misspelt E0383.
 */
function slipsOf(word: string, inName: boolean): string[] {
  const places = Array.from({ length: word.length + 1 }, (_, at) => [word.slice(0, at), word.slice(at)] as const).slice(
    inName ? 0 : 1,
  );
  const atLetters = places.filter(([, rest]) => /^[a-z]/.test(rest));
  // Without its last letter a plain word is often another one, as "stripe" and "planet" are.
  const isSpare = ([start, rest]: readonly [string, string]): boolean =>
    inName || rest.length > 1 || start.endsWith(rest);
  const letters = [...'abcdefghijklmnopqrstuvwxyz'];
  const slips = [
    ...atLetters.map(([start, rest]) => start + rest.charAt(1) + rest.charAt(0) + rest.slice(2)),
    ...atLetters.filter(isSpare).map(([start, rest]) => start + rest.slice(1)),
    ...places.flatMap(([start, rest]) => letters.map((letter) => start + letter + rest)),
    ...(inName ? atLetters : []).flatMap(([start, rest]) => letters.map((letter) => start + letter + rest.slice(1))),
  ];
  return [...new Set(slips)];
}
