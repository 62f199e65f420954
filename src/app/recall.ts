import type { Context } from '../context/context.js';
import { filterConfig } from '../context/filter-config.js';
import { requireChoice, UsageError } from '../core/errors.js';
import { positive, timeFrom, type ThreadOption } from '../core/options.js';
import { byteLength, BYTES_PER_TOKEN, size } from '../core/tokens.js';
import { relativeTo } from '../evidence/assess-freshness.js';
import { currentTrees } from '../evidence/current-trees.js';
import { sync } from '../import/sync.js';
import { modelForSearch } from '../search/embedding/for-search.js';
import { find, findPattern } from '../search/find.js';
import { compilePattern, type Pattern } from '../search/pattern.js';
import { toPhrase } from '../search/query/terms.js';
import { MIN_RESULT_BYTES } from '../search/results/budget.js';
import type { Results } from '../search/results/hit.js';
import { NOTE_TAGS } from '../store/records.js';
import type { Scope } from '../store/search.js';
import { listThreadKeys } from '../store/thread-keys.js';
import { listSubagents } from '../store/threads.js';
import { findChosenThread } from '../threads/default-thread.js';

export interface RecallOptions extends ThreadOption {
  /** Other wordings of the query. Their matches are fused with its own into one list. */
  also?: string[];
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
  /** The query is a phrase, to be found as it is written. */
  exact?: boolean;
  /** The query is an RE2 regular expression. */
  regex?: boolean;
}

export interface Answer extends Results {
  mode: 'hybrid' | 'lexical';
}

const DEFAULT_LIMIT = 5;
const MAX_QUERY_BYTES = 32 << 10;
/** Each wording takes as long as a search of its own. */
const MAX_WORDINGS = 20;
/** In tokens. */
const MIN_BUDGET = 120;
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
  const also = parseWordings(queries, options);
  const timeline = requireChoice('sort order', options.sort ?? 'relevance', ['relevance', 'timeline']) === 'timeline';
  const room = parseBudget(options);
  const filters = parseFilters(context, options);
  const patterns = parsePatterns(queries, options);
  sync(context, { all: options.all, threads: [options.thread] });
  const scope = { ...filters, threads: threadsToSearch(context, options) };
  const isEmpty = scope.threads?.length === 0;
  const searching = !patterns && !isEmpty && queries.some((query) => query.trim());
  const { model, note } = searching ? await modelForSearch(context) : {};
  const { store } = context;
  const remark = isEmpty ? 'No thread belongs to this project.' : note;
  const showing = { ...room, also, timeline, remark, treeFor: currentTrees(context), config: filterConfig(context) };
  if (patterns) return patterns.map((pattern) => ({ mode: 'lexical', ...findPattern(store, pattern, scope, showing) }));
  const answers: Answer[] = [];
  for (const query of queries)
    answers.push({ mode: model ? 'hybrid' : 'lexical', ...(await find(store, query, scope, showing, model)) });
  return answers;
}

/** The other wordings, without the empty ones, which models often send. They share the query's limit. */
function parseWordings(queries: string[], { also = [], exact, regex }: RecallOptions): string[] {
  const wordings = also.filter((each) => each.trim());
  if (wordings.length === 0) return [];
  if (queries.length > 1)
    throw new UsageError(`--also rewords one query, and there are ${queries.length}. Ask each on its own.`);
  if (!queries[0]?.trim()) throw new UsageError('--also rewords a query, and there is none. Put the query before it.');
  if (exact || regex) throw new UsageError(`Give either --also or --${exact ? 'exact' : 'regex'}, not both.`);
  if (wordings.length > MAX_WORDINGS)
    throw new UsageError(
      `--also has ${wordings.length} wordings, over the limit of ${MAX_WORDINGS}. Give two or three, each in quotes.`,
    );
  const bytes = [...queries, ...wordings].reduce((sum, each) => sum + byteLength(each), 0);
  if (bytes > MAX_QUERY_BYTES)
    throw new UsageError(
      `With --also the query is ${size(bytes)}, over the limit of 32 KiB. Search for the words that matter.`,
    );
  return wordings;
}

/** The most results, and the most bytes, that an answer may have. */
function parseBudget({ limit = DEFAULT_LIMIT, budget }: RecallOptions): { limit: number; bytes?: number } {
  const wanted = positive('limit', limit);
  if (budget === undefined) return { limit: wanted };
  if (positive('budget', budget) < MIN_BUDGET)
    throw new UsageError(`A budget of ${budget} cannot hold one result. Give at least ${MIN_BUDGET}.`);
  const bytes = budget * BYTES_PER_TOKEN;
  return { limit: Math.min(wanted, Math.floor(bytes / MIN_RESULT_BYTES)), bytes };
}

/** Undefined for a search by words and meaning. */
function parsePatterns(queries: string[], { exact, regex }: RecallOptions): Pattern[] | undefined {
  if (exact && regex) throw new UsageError('Give either --exact or --regex, not both.');
  return exact || regex ? queries.map((query) => compilePattern(query, exact ? 'exact' : 'regex')) : undefined;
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

/** A named thread with its subagents; else the project, and the calling agent's thread wherever it was started. */
function threadsToSearch(context: Context, { thread, all }: RecallOptions): number[] | null {
  const { store } = context;
  if (all && thread === undefined) return null;
  const own = findChosenThread(context, thread);
  const family = (own ? [own, ...listSubagents(store, own)] : []).map((each) => each.key);
  return thread === undefined ? [...family, ...listThreadKeys(store, context.workspace)] : family;
}
