/** One thing to look for: words in a row, as the word index holds them. */
export interface Term {
  phrase: string;
  /** A name from code, such as a path or `snake_case`, which should be found exactly. */
  identifier: boolean;
  /** Its last word is only the start of one. */
  prefix?: boolean;
  /** Another form of it, which stemming does not reach. */
  also?: string;
}

const MAX_TERMS = 48;
const MAX_PHRASE_WORDS = 16;
const CJK = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}ー';
const CAMEL_CASE = /[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}/;
const FORMS = new Map(Object.entries({ failure: 'failed', failures: 'failed', broke: 'broken', decide: 'decision' }));
const STOP_WORDS = new Set(
  `a about after all also am an and any are as at be been before being but by can could d did do does doing done for from
   had has have he her him his how i if in into is it its ll m me my of on or our re s she should so some t than that the
   their them then there these they this those to us ve was we were what when where which while who whom why will with
   would you your`.split(/\s+/),
);

/** Text as the word index takes it: CJK as single characters, and camelCase names in parts as well as whole. */
export function indexable(text: string): string {
  const spaced = isAscii(text) ? text : text.replace(new RegExp(`[${CJK}]`, 'gu'), ' $& ');
  if (!CAMEL_CASE.test(text)) return spaced;
  const names = new Set(text.match(/\b[A-Za-z]\w{2,79}\b/g)?.filter((word) => CAMEL_CASE.test(word)));
  return `${spaced}\n${[...names].map(splitCamelCase).join('\n')}`;
}

/** The terms of a query. A word that ends in `*` is a prefix; any other sign only separates words. */
export function termsOf(query: string): Term[] {
  const terms = new Map<string, Term>();
  const open = new Set<string>();
  const phraseFrom = (words: string[]): string => words.slice(0, MAX_PHRASE_WORDS).join(' ').toLowerCase();
  const add = (words: string[], identifier: boolean): void => {
    const phrase = phraseFrom(words);
    if (phrase) terms.set(phrase, { phrase, identifier: identifier || (terms.get(phrase)?.identifier ?? false) });
  };
  const runs = isAscii(query) ? [query] : query.split(new RegExp(`([${CJK}]+)`, 'u'));
  for (const [index, run] of runs.entries()) {
    if (index % 2 === 1) {
      // These scripts have no spaces, so pairs of characters stand in for words.
      const characters = [...run];
      for (let at = 0; at < Math.max(1, characters.length - 1); at++) add(characters.slice(at, at + 2), false);
      if (characters.length <= 12) add(characters, false);
      continue;
    }
    for (const chunk of run.split(/\s+/)) {
      const words = wordsIn(chunk);
      const parts = words.flatMap((word) => splitCamelCase(word).split(' '));
      const compound = words.length > 1 && !/^[^\w]*[a-z]+['’][a-z]+[^\w]*$/i.test(chunk);
      if (compound) add(words, !/^\W*[a-z]+(?:-[a-z]+)+\W*$/i.test(chunk));
      for (const word of words)
        add(
          [word],
          !compound && (CAMEL_CASE.test(word) || /^[A-Z]{5,}$|[a-z]\d|\d[a-z]{3}/.test(word) || /^[A-Z]+\d/.test(word)),
        );
      if (parts.length > words.length) add(parts, true);
      if (/[\p{L}\d]{2}\*$/u.test(chunk))
        for (const each of [words, words.slice(-1), parts]) open.add(phraseFrom(each));
    }
  }
  const all = [...terms.values()].map((term) => ({
    ...term,
    prefix: open.has(term.phrase),
    also: FORMS.get(term.phrase),
  }));
  const telling = all.filter((term) => term.prefix || !STOP_WORDS.has(term.phrase));
  return (telling.length > 0 ? telling : all).slice(0, MAX_TERMS);
}

/** Whether the text has a word that says what to look for. */
export function hasSubject(text: string): boolean {
  return wordsIn(text).some((word) => !STOP_WORDS.has(word.toLowerCase()));
}

/** A path or a name as one phrase. */
export function phraseOf(text: string): string {
  return wordsIn(indexable(text).split('\n', 1)[0] ?? '').join(' ');
}

export function wordsIn(text: string): string[] {
  return text.match(isAscii(text) ? /[A-Za-z\d]+/g : /[\p{L}\p{N}\p{M}]+/gu) ?? [];
}

export function splitCamelCase(word: string): string {
  return CAMEL_CASE.test(word) ? word.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, ' ') : word;
}

function isAscii(text: string): boolean {
  return Buffer.byteLength(text) === text.length;
}
