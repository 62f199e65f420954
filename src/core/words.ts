const STOP_WORDS = `a also an and are as at be been being but by can could d did do does for from had has have he how i if
  in into is it its ll m me my of on or our re s she so t than that the their then there these they this those to ve was
  we were what when which will with would you your`;
const ENDING = /(?:ing|ie[sd]|e[sd]|(?<!s)s|e|(?<![aeou])y)$/;

/** The English words that say nothing about a text's subject, plus the caller's own, separated by white space. */
export function listStopWords(more: string): Set<string> {
  return new Set(`${STOP_WORDS} ${more}`.split(/\s+/));
}

/** Cuts the ending off a lower-case word. The stem is always a prefix, so it can be looked for in unstemmed text. */
export function stem(word: string): string {
  if (word.length < 4 || word.length > 20) return word;
  const root = 'gsdey'.includes(word.charAt(word.length - 1)) ? word.replace(ENDING, '') : word;
  if (root.length < 3) return word;
  return root.length > 3 && root.at(-1) === root.at(-2) && /[a-z]$/.test(root) ? root.slice(0, -1) : root;
}
