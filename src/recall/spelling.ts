import type { Store } from '../store/store.js';
import { countHolders } from '../store/words.js';
import type { WeightedTerm } from './by-words.js';

const MOST_RESPELT = 3;
/** A short word is one letter away from many others. Within an identifier, its neighbours vouch for it. */
const [LEAST_IN_NAME, LEAST_ALONE, MOST_LETTERS] = [4, 8, 48];
const LETTERS = [...'abcdefghijklmnopqrstuvwxyz'];

/** The words of the query that no record holds, each with the word one slip away that most records do. */
export function respellings(store: Store, query: string, terms: WeightedTerm[]): Map<string, string> {
  const unknown = new Set(terms.filter((term) => term.hits === 0 && !term.prefix).map((term) => term.phrase));
  const names = terms.filter((term) => term.identifier).flatMap((term) => term.phrase.split(' '));
  const doubtful = [...new Set(query.match(/[A-Za-z\d]+/g))].filter((word) => {
    const lower = word.toLowerCase();
    const least = names.includes(lower) ? LEAST_IN_NAME : LEAST_ALONE;
    return unknown.has(lower) && lower.replace(/\d/g, '').length >= least && word.length <= MOST_LETTERS;
  });
  const found = new Map<string, string>();
  for (const word of doubtful.slice(0, MOST_RESPELT)) {
    const guesses = slipsOf(word);
    const counts = countHolders(store, guesses);
    const most = Math.max(...counts);
    if (most > 0) found.set(word, guesses[counts.indexOf(most)] as string);
  }
  return found;
}

export function respelt(query: string, words: Map<string, string>): string {
  return query.replace(/[A-Za-z\d]+/g, (word) => words.get(word) ?? word);
}

/** Two letters swapped, or one added, left out or wrong. Never a digit: E0382 is not a misspelt E0383. */
function slipsOf(word: string): string[] {
  const places = Array.from({ length: word.length + 1 }, (_, at) => [word.slice(0, at), word.slice(at)] as const);
  const atLetters = places.filter(([, rest]) => /^[A-Za-z]/.test(rest));
  const letters = /[a-z]/.test(word) ? LETTERS : LETTERS.map((letter) => letter.toUpperCase());
  const slips = [
    ...atLetters.map(([start, rest]) => start + rest.charAt(1) + rest.charAt(0) + rest.slice(2)),
    ...atLetters.map(([start, rest]) => start + rest.slice(1)),
    // A slip is rarely in the first letter, and another first letter often makes another word.
    ...places.slice(1).flatMap(([start, rest]) => letters.map((letter) => start + letter + rest)),
    ...atLetters.slice(1).flatMap(([start, rest]) => letters.map((letter) => start + letter + rest.slice(1))),
  ];
  return [...new Set(slips)];
}
