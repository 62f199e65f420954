import { sanitize } from '../../core/frame.js';
import { oneLine } from '../../core/tokens.js';
import { listStopWords } from '../../core/words.js';
import { readHistory } from '../../store/history.js';
import { keysInScope } from '../../store/search.js';
import type { Store } from '../../store/store.js';
import { listLivePlaces, type PlacedKey } from '../../store/turns.js';
import { parseQueryTerms, type Term } from '../query/terms.js';
import type { WeightedTerm } from '../rank/by-words.js';
import type { Found } from '../rank/search.js';

type Absence = 'nowhere' | 'elsewhere' | 'just asked';

/** A longer query is probably pasted text, so its missing words are not reported. */
const MAX_CHECKED_WORDS = 30;
const MAX_NAMED = 5;
/** A word in more records than this is taken to be in the threads that are searched, without looking. */
const MAX_CHECKED_POSTINGS = 300;
const MAX_ECHOES = 3;
const JUST_ASKED_MS = 10 * 60_000;
/** Words that frame a question. Their absence says nothing about its subject. */
const FRAMING = listStopWords(
  'ask asked choose chose decide decided happen happened mention mentioned said say tell told user',
);

/** A name is often only in code, of which the index has little. */
const UNSEARCHED = 'Files that were only read, and the ends of long patches, take an exact search.';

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

  const absences = new Map(terms.map((term) => [term.phrase, findAbsence(store, term, threads)]));
  if (![...absences.values()].some(Boolean)) return [];
  const missing = words.flatMap((word) => {
    const own = listKeyTerms(word).map(({ phrase }) => absences.get(phrase));
    return own.length > 0 && own.every(Boolean) ? [{ word: quoteWord(word), own }] : [];
  });
  const named = [...new Set(missing.map(({ word }) => word))];
  if (named.length === 0) return [];
  const listed = named.slice(0, MAX_NAMED);
  if (named.length > MAX_NAMED) listed.push(`${named.length - MAX_NAMED} more of these words`);
  const list = listed.length > 1 ? `${listed.slice(0, -1).join(', ')} or ${listed.at(-1)}` : listed.join('');
  const has = (absence: Absence): boolean => missing.some(({ own }) => own.includes(absence));
  const record = `${has('just asked') ? 'earlier ' : ''}record${has('elsewhere') ? ' of these threads' : ''}`;
  const lacksName = terms.some(({ phrase, identifier }) => identifier && absences.get(phrase));
  return [
    `No ${record} has ${list}.`,
    ...(anyResults ? ['The results may be about something else.'] : []),
    ...(lacksName ? [UNSEARCHED] : []),
  ];
}

function findAbsence(store: Store, { hits, postings }: WeightedTerm, threads: number[] | null): Absence | undefined {
  if (hits === 0) return 'nowhere';
  if (!postings || postings.length > MAX_CHECKED_POSTINGS) return undefined;
  const keys = threads ? [...keysInScope(store, postings, { threads })] : postings;
  if (keys.length === 0) return 'elsewhere';
  return keys.length <= MAX_ECHOES && isJustAsked(store, keys) ? 'just asked' : undefined;
}

/**
 * Whether the records are only a request that is being answered now, and the agent's words since. The user's question
 * is already stored when the agent searches for its answer.
 */
function isJustAsked(store: Store, keys: number[]): boolean {
  const places = listLivePlaces(store, keys, null);
  const request = places.find(({ tag, at }) => tag === 'user' && (at ?? 0) > Date.now() - JUST_ASKED_MS);
  if (!request || places.length !== keys.length) return false;
  const { thread, position } = request;
  const isEcho = (place: PlacedKey): boolean =>
    place === request || (place.tag === 'assistant' && place.thread === thread && place.position > position);
  return (
    places.every(isEcho) &&
    readHistory(store, thread, { after: position, tags: ['user', 'state'], limit: 1 }).length === 0
  );
}

/** The terms that must all be missing for a word to be: a name whole, or each part of any other word. */
function listKeyTerms(word: string): Term[] {
  const terms = parseQueryTerms(word).filter(({ phrase }) => !FRAMING.has(phrase));
  const names = terms.filter((term) => term.identifier);
  return names.length > 0 ? names : terms;
}

function quoteWord(word: string): string {
  const bare = word.replace(/^["'`(“‘]+|(?:['’]s)?["'`”’?!.,:;*]*$/g, '');
  return `"${oneLine(sanitize(bare.includes('(') ? bare : bare.replace(/\)$/, '')), 60)}"`;
}
