import { listStopWords } from '../../core/words.js';

/** A search term: one or more consecutive words, as the word index stores them. */
export interface Term {
  phrase: string;
  /** A name from code, such as a path or `snake_case`, which should be found exactly. */
  identifier: boolean;
  /** Its last word is a prefix. */
  prefix?: boolean;
  /** Another form of it, which stemming does not reach. */
  also?: string;
}

const MAX_TERMS = 48;
const MAX_PHRASE_WORDS = 16;
const CJK = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}ー';
const CAMEL_CASE = /[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}/;
/** Such as `ENOENT`, `utf8` and `E0382`. */
const CODE_WORD = /^[A-Z]{5,}$|[a-z]\d|\d[a-z]{3}|^[A-Z]+\d/;
const FORMS = new Map(Object.entries({ failure: 'failed', failures: 'failed', broke: 'broken', decide: 'decision' }));
const STOP_WORDS = listStopWords(
  'about after all am any before concerning doing done her him his regarding should some them us where while who whom why',
);

/** Prepares text for the word index: CJK as single characters, and camelCase names both whole and in parts. */
export function indexable(text: string): string {
  const spaced = isAscii(text) ? text : text.replace(new RegExp(`[${CJK}]`, 'gu'), ' $& ');
  if (!CAMEL_CASE.test(text)) return spaced;
  const names = new Set(text.match(/\b[A-Za-z]\w{2,79}\b/g)?.filter((word) => CAMEL_CASE.test(word)));
  return `${spaced}\n${[...names].map(splitCamelCase).join('\n')}`;
}

/** Parses a query into terms. A word that ends in `*` is a prefix; other punctuation only separates words. */
export function parseQueryTerms(query: string): Term[] {
  const terms = new Map<string, Term>();
  const prefixes = new Set<string>();
  const joinPhrase = (words: string[]): string => words.slice(0, MAX_PHRASE_WORDS).join(' ').toLowerCase();
  const add = (words: string[], identifier: boolean): void => {
    const phrase = joinPhrase(words);
    if (phrase) terms.set(phrase, { phrase, identifier: identifier || (terms.get(phrase)?.identifier ?? false) });
  };
  const segments = isAscii(query) ? [query] : query.split(new RegExp(`([${CJK}]+)`, 'u'));
  for (const [index, segment] of segments.entries()) {
    if (index % 2 === 1) {
      // These scripts have no spaces, so pairs of characters stand in for words.
      const characters = [...segment];
      for (let at = 0; at < Math.max(1, characters.length - 1); at++) add(characters.slice(at, at + 2), false);
      if (characters.length <= 12) add(characters, false);
      continue;
    }
    for (const chunk of segment.split(/\s+/)) {
      const words = splitWords(chunk);
      const parts = words.flatMap((word) => splitCamelCase(word).split(' '));
      const compound = words.length > 1 && !/^[^\w]*[a-z]+['’][a-z]+[^\w]*$/i.test(chunk);
      if (compound) add(words, !/^\W*[a-z]+(?:-[a-z]+)+\W*$/i.test(chunk));
      for (const word of words) add([word], !compound && (CAMEL_CASE.test(word) || CODE_WORD.test(word)));
      if (parts.length > words.length) add(parts, true);
      if (/[\p{L}\d]{2}\*$/u.test(chunk))
        for (const each of [words, words.slice(-1), parts]) prefixes.add(joinPhrase(each));
    }
  }
  const all = [...terms.values()].map((term) => ({
    ...term,
    prefix: prefixes.has(term.phrase),
    also: FORMS.get(term.phrase),
  }));
  const meaningful = all.filter((term) => term.prefix || !STOP_WORDS.has(term.phrase));
  return (meaningful.length > 0 ? meaningful : all).slice(0, MAX_TERMS);
}

/** Whether the text has a word that is not a stop word. */
export function hasSubject(text: string): boolean {
  return splitWords(text).some((word) => !STOP_WORDS.has(word.toLowerCase()));
}

/** A path or a name as one phrase. */
export function toPhrase(text: string): string {
  return splitWords(indexable(text).split('\n', 1)[0] ?? '').join(' ');
}

export function splitWords(text: string): string[] {
  return text.match(isAscii(text) ? /[A-Za-z\d]+/g : /[\p{L}\p{N}\p{M}]+/gu) ?? [];
}

export function splitCamelCase(word: string): string {
  return CAMEL_CASE.test(word) ? word.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, ' ') : word;
}

function isAscii(text: string): boolean {
  return Buffer.byteLength(text) === text.length;
}
