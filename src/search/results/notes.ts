import { sanitize } from '../../core/frame.js';
import { oneLine } from '../../core/tokens.js';
import { listStopWords } from '../../core/words.js';
import { keysInScope } from '../../store/search.js';
import type { Store } from '../../store/store.js';
import { parseQueryTerms } from '../query/terms.js';
import type { WeightedTerm } from '../rank/by-words.js';
import type { Found } from '../rank/search.js';

/** A longer query is probably pasted text, so its missing words are not reported. */
const MAX_CHECKED_WORDS = 30;
const MAX_NAMED = 5;
/** A word in more records than this is taken to be in the threads that are searched, without looking. */
const MAX_CHECKED_POSTINGS = 300;
/** Words that frame a question. Their absence says nothing about its subject. */
const FRAMING = listStopWords(
  'ask asked choose chose decide decided happen happened mention mentioned said say tell told user',
);

/** Says which words were respelt, and which no record has, since the results could be mistaken for matches of them. */
export function describeMissingWords(
  store: Store,
  found: Found,
  threads: number[] | null,
  anyResults: boolean,
): string[] {
  const { terms, respelt } = found;
  const spelling = [...respelt].map(([word, other]) => `No record has "${word}"; searched for "${other}".`);
  const [known, ...others] = terms.filter((term) => term.hits > 0);
  const isAlone = !anyResults && known && others.length === 0 && terms.length > 1;
  const only = isAlone ? [`Of these words, only "${known.phrase}" is in the store.`] : [];
  return [...spelling, ...nameMissingWords(store, found, threads, anyResults), ...only];
}

function nameMissingWords(
  store: Store,
  { intent, terms }: Found,
  threads: number[] | null,
  anyResults: boolean,
): string[] {
  const words = intent.subject.split(/\s+/);
  if (words.length > MAX_CHECKED_WORDS) return [];

  const isElsewhere = ({ postings }: WeightedTerm): boolean =>
    threads !== null &&
    postings !== null &&
    postings.length <= MAX_CHECKED_POSTINGS &&
    keysInScope(store, postings, { threads }).size === 0;
  const missing = new Map(
    terms.filter((term) => term.hits === 0 || isElsewhere(term)).map((term) => [term.phrase, term]),
  );
  if (missing.size === 0) return [];
  const named = new Set(words.filter((word) => isMissing(word, missing)).map(quoteWord));
  if (named.size === 0) return [];
  const listed = [...named].slice(0, MAX_NAMED);
  if (named.size > MAX_NAMED) listed.push(`${named.size - MAX_NAMED} more of these words`);
  const list = listed.length > 1 ? `${listed.slice(0, -1).join(', ')} or ${listed.at(-1)}` : listed.join('');
  const where = [...missing.values()].some((term) => term.hits > 0) ? ' of these threads' : '';
  return [`No record${where} has ${list}.${anyResults ? ' The results may be about something else.' : ''}`];
}

/** A name is missing if no record has it whole. Any other word is missing only if all of its parts are. */
function isMissing(word: string, missing: Map<string, WeightedTerm>): boolean {
  const terms = parseQueryTerms(word).filter(({ phrase }) => !FRAMING.has(phrase));
  const names = terms.filter((term) => term.identifier);
  return terms.length > 0 && (names.length > 0 ? names : terms).every(({ phrase }) => missing.has(phrase));
}

function quoteWord(word: string): string {
  const bare = word.replace(/^["'`(“‘]+|(?:['’]s)?["'`”’?!.,:;*]*$/g, '');
  return `"${oneLine(sanitize(bare.includes('(') ? bare : bare.replace(/\)$/, '')), 60)}"`;
}
