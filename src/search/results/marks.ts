import { stem } from '../../core/words.js';
import type { WeightedTerm } from '../rank/by-words.js';

/** A place in a text where a term of the query occurs. */
export interface Mark {
  at: number;
  end: number;
  term: string;
  weight: number;
}

/** Lists the marks of a text, in order. */
export type Marker = (text: string) => Mark[];

const IDENTIFIER_WEIGHT = 3;
/** Enough to choose a passage by. A long output can have a common word on every line. */
const MAX_MARKS_PER_TERM = 400;
const BETWEEN_WORDS = '[\\s!-/:-@[-`{-~]{0,4}';

/** Marks the terms as the index matches them: in any case, by stem, and as parts of a camelCase name. */
export function markTerms(terms: WeightedTerm[]): Marker {
  const sought = terms
    .filter((term) => term.hits > 0)
    .map(({ phrase, also, ...term }) => ({
      term: phrase,
      weight: weighTerm(term),
      // A phrase has only letters, digits and spaces, so it needs no escaping.
      pattern: new RegExp((also ? [phrase, also] : [phrase]).map(toPattern).join('|'), 'gi'),
    }));
  return (text) =>
    sought
      .flatMap(({ term, weight, pattern }) => {
        const marks: Mark[] = [];
        for (const { index, 0: matched } of text.matchAll(pattern)) {
          if (startsWord(text, index)) marks.push({ at: index, end: index + matched.length, term, weight });
          if (marks.length === MAX_MARKS_PER_TERM) break;
        }
        return marks;
      })
      .sort((a, b) => a.at - b.at);
}

/** The total weight of the terms that are marked, each counted once. */
export function weighMarks(marks: Mark[]): number {
  const weights = new Map(marks.map(({ term, weight }) => [term, weight]));
  return [...weights.values()].reduce((sum, weight) => sum + weight, 0);
}

/** What a text would weigh that had every term of the query which the store has. */
export function weighQuery(terms: WeightedTerm[]): number {
  return terms.reduce((sum, term) => sum + (term.hits > 0 ? weighTerm(term) : 0), 0);
}

function weighTerm({ weight, identifier }: Pick<WeightedTerm, 'weight' | 'identifier'>): number {
  return weight * (identifier ? IDENTIFIER_WEIGHT : 1);
}

function toPattern(phrase: string): string {
  const words = phrase.split(' ');
  const stems = words.map((word) => stem(word.length > 8 ? word.replace(/(?:ations?|ions?|ly)$/, '') : word));
  // A word of one or two letters starts too many others.
  const end = /^[a-z]{1,2}$/.test(phrase) ? '(?![a-z])' : '';
  return stems.join(`[a-z]{0,6}${BETWEEN_WORDS}`) + end;
}

function startsWord(text: string, at: number): boolean {
  return at === 0 || !/^(?:[A-Za-z][a-z]|[A-Z]{2}(?![a-z]))/.test(text.slice(at - 1, at + 2));
}
