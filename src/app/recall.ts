import type { Context } from '../context/context.js';
import { filterConfig } from '../context/filter-config.js';
import { requireChoice, UsageError } from '../core/errors.js';
import { sanitize } from '../core/frame.js';
import { positive, timeFrom, type ThreadOption } from '../core/options.js';
import { byteLength, BYTES_PER_TOKEN, oneLine, size } from '../core/tokens.js';
import { relativeTo } from '../evidence/assess-freshness.js';
import { currentTrees } from '../evidence/current-trees.js';
import { sync } from '../import/sync.js';
import { modelForSearch } from '../search/embedding/for-search.js';
import { find } from '../search/find.js';
import type { Intent } from '../search/query/intent.js';
import { parseQueryTerms, toPhrase } from '../search/query/terms.js';
import type { WeightedTerm } from '../search/rank/by-words.js';
import type { Hit } from '../search/results/hit.js';
import { NOTE_TAGS } from '../store/records.js';
import type { Scope } from '../store/search.js';
import { listThreadKeys } from '../store/thread-keys.js';
import { listSubagents } from '../store/threads.js';
import { findChosenThread } from '../threads/default-thread.js';

export interface RecallOptions extends ThreadOption {
  all?: boolean;
  limit?: number;
  /** Only records that name one of these files. */
  files?: string[];
  type?: string;
  /** A time, or an age such as `2d`. */
  since?: string;
  sort?: string;
  /** Tokens. */
  budget?: number;
}

export interface Answer {
  mode: 'hybrid' | 'lexical';
  results: Hit[];
  /** How many records matched, at least. */
  matches: number;
  /** What was respelt, why the search was by words only, or how many records cannot be found by meaning yet. */
  note?: string;
}

const DEFAULT_LIMIT = 5;
const MAX_QUERY_BYTES = 32 << 10;
/** A longer query is probably pasted text, so its missing words are not reported. */
const MAX_CHECKED_WORDS = 12;
const PASSAGE_BYTES = 500;
/** What a result and an answer cost beside the passages, and the least passage that is worth showing. */
const [RESULT_BYTES, ANSWER_BYTES, MIN_PASSAGE_BYTES] = [220, 160, 100];
const TYPES: Record<string, readonly string[]> = {
  message: ['user', 'assistant'],
  agent: ['assistant'],
  note: NOTE_TAGS,
  ...Object.fromEntries(['command', 'state', 'user', 'assistant', ...NOTE_TAGS].map((tag) => [tag, [tag]])),
};

/** Answers each query. An empty one lists the newest records that pass the filters. */
export async function recall(context: Context, queries: string[], options: RecallOptions): Promise<Answer[]> {
  const long = queries.find((query) => byteLength(query) > MAX_QUERY_BYTES);
  if (long)
    throw new UsageError(
      `A query of ${size(byteLength(long))} is over the limit of 32 KiB. Search for the words that matter.`,
    );
  const timeline = requireChoice('sort order', options.sort ?? 'relevance', ['relevance', 'timeline']) === 'timeline';
  const { limit, passageBytes } = divideBudget(options);
  const filters = parseFilters(context, options);
  sync(context, { all: options.all, threads: [options.thread] });
  const scope = { ...filters, threads: threadsToSearch(context, options) };
  const searching = queries.some((query) => query.trim()) && scope.threads?.length !== 0;
  const { model, note } = searching ? await modelForSearch(context) : {};
  const { store } = context;
  const showing = { limit, passageBytes, timeline, treeFor: currentTrees(context), config: filterConfig(context) };
  const answers: Answer[] = [];
  for (const query of queries) {
    const { results, ranking, terms, intent, respelt } = await find(store, query, scope, showing, model);
    const empty = scope.threads?.length === 0 ? 'No thread belongs to this workspace.' : undefined;
    const spelling = [...respelt].map(([word, other]) => `No record has "${word}"; searched for "${other}".`);
    const remarks = results.length > 0 ? [...spelling, ...noteMissingWord(intent, terms)] : noteOnlyMatch(terms);
    const notes = [...remarks, note ?? empty ?? ''].join(' ').trim();
    answers.push({ mode: model ? 'hybrid' : 'lexical', results, matches: ranking.length, note: notes || undefined });
  }
  return answers;
}

/** Names a key word of the query that no record has, since the results could be mistaken for matches of it. */
function noteMissingWord({ subject, latest, focus }: Intent, terms: WeightedTerm[]): string[] {
  const unknown = new Set(terms.filter((term) => term.hits === 0).map((term) => term.phrase));
  const words = subject.split(/\s+/);
  if (unknown.size === 0 || words.length > MAX_CHECKED_WORDS) return [];
  const word = words.find((each) => {
    const own = parseQueryTerms(each);
    const names = own.filter((term) => term.identifier);
    const keyTerms = names.length > 0 || !(latest || focus) ? names : own;
    return keyTerms.length > 0 && keyTerms.every((term) => unknown.has(term.phrase));
  });
  return word ? [`No record has "${oneLine(sanitize(word.replace(/[?!.,]+$/, '')), 40)}".`] : [];
}

/** When nothing was found, names the one word of the query that the store does have. */
function noteOnlyMatch(terms: WeightedTerm[]): string[] {
  const [known, ...others] = terms.filter((term) => term.hits > 0);
  const missed = known && others.length === 0 && terms.length > 1;
  return missed ? [`Of these words, only "${known.phrase}" is in the store.`] : [];
}

function divideBudget(options: RecallOptions): { limit: number; passageBytes: number } {
  const wanted = positive('limit', options.limit ?? DEFAULT_LIMIT);
  if (options.budget === undefined) return { limit: wanted, passageBytes: PASSAGE_BYTES };
  const room = positive('budget', options.budget) * BYTES_PER_TOKEN - ANSWER_BYTES;
  const least = RESULT_BYTES + MIN_PASSAGE_BYTES;
  if (room < least)
    throw new UsageError(
      `A budget of ${options.budget} cannot hold one result. Give at least ${(least + ANSWER_BYTES) / BYTES_PER_TOKEN}.`,
    );
  const limit = Math.min(wanted, Math.floor(room / least));
  return { limit, passageBytes: Math.floor(room / limit) - RESULT_BYTES };
}

function parseFilters({ cwd }: Context, { type, since, files = [] }: RecallOptions): Omit<Scope, 'threads'> {
  const mentioning = files.map((file) => {
    const phrase = toPhrase(relativeTo(cwd, file));
    if (!phrase) throw new UsageError(`--files "${file}" does not name a file.`);
    return phrase;
  });
  return {
    tags: type === undefined ? undefined : TYPES[requireChoice('type', type, Object.keys(TYPES))],
    since: since === undefined ? undefined : timeFrom('--since', since),
    mentioning: files.length > 0 ? mentioning : undefined,
  };
}

/** A named thread with its subagents; else the workspace, and the calling agent's thread wherever it was started. */
function threadsToSearch(context: Context, { thread, all }: RecallOptions): number[] | null {
  const { store } = context;
  if (all && thread === undefined) return null;
  const own = findChosenThread(context, thread);
  const family = (own ? [own, ...listSubagents(store, own)] : []).map((each) => each.key);
  return thread === undefined ? [...family, ...listThreadKeys(store, context.workspace)] : family;
}
