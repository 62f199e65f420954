import { LISTED_TAGS } from './listed-tags.js';
import type { Store } from './store.js';

/** Which records a search may return. */
export interface Scope {
  /** Thread keys; null for all. */
  threads: number[] | null;
  tags?: readonly string[];
  since?: number;
  until?: number;
  /** Only commands that failed. */
  failed?: boolean;
  /** Phrases of which a record must hold one. */
  mentioning?: string[];
}

/** Quotes text as an FTS5 phrase. Every search term is quoted, so that it is never read as query syntax. */
export function quotePhrase(phrase: string): string {
  return `"${phrase.replaceAll('"', '""').replaceAll('\0', ' ')}"`;
}

/** The SQL condition for a record key being in scope, and its named parameters. */
export function inScope(key: string, scope: Scope): { condition: string; parameters: Record<string, unknown> } {
  const threads = scope.threads ? 'AND +thread IN (SELECT value FROM json_each(@threads))' : '';
  const conditions = [`EXISTS (SELECT 1 FROM entries WHERE entries.record = ${key} ${threads})`];
  const own = [
    ...(scope.tags ? ['tag IN (SELECT value FROM json_each(@tags))'] : []),
    ...(scope.since === undefined ? [] : ['at >= @since']),
    ...(scope.until === undefined ? [] : ['at < @until']),
    ...(scope.failed ? ["verdict = 'failed'"] : []),
  ];
  if (own.length > 0)
    conditions.push(`EXISTS (SELECT 1 FROM records AS own WHERE own.key = ${key} AND ${own.join(' AND ')})`);
  if (scope.mentioning)
    conditions.push(`+${key} IN (SELECT rowid FROM words AS named WHERE named.words MATCH @mentioning)`);
  const parameters = {
    threads: JSON.stringify(scope.threads),
    tags: JSON.stringify(scope.tags ?? null),
    since: scope.since ?? null,
    until: scope.until ?? null,
    mentioning: (scope.mentioning ?? []).map(quotePhrase).join(' OR '),
  };
  return { condition: conditions.join(' AND '), parameters };
}

/** The commands of these threads whose command line has all these words, newest first. */
export function listCommandsWith(store: Store, words: string[], threads: number[]): number[] {
  const sql = `SELECT key FROM words CROSS JOIN records ON key = words.rowid WHERE words MATCH ? AND tag = 'command'
    AND EXISTS (SELECT 1 FROM entries WHERE record = key AND live AND +thread IN (SELECT value FROM json_each(?)))
    ORDER BY at DESC, key DESC`;
  const match = `head: (${words.map(quotePhrase).join(' ')})`;
  return store.column(sql, match, JSON.stringify(threads));
}

export function listNewest(store: Store, scope: Scope, limit: number): number[] {
  const { condition, parameters } = inScope('records.key', scope);
  // One kind at a time, since each is indexed by time.
  const kind = scope.failed ? "verdict = 'failed' AND +tag = @tag" : 'tag = @tag';
  const sql = `SELECT key, at FROM records WHERE ${kind} ${scope.since === undefined ? '' : 'AND at >= @since'}
    AND ${condition} ORDER BY at DESC, key DESC LIMIT @limit`;
  return (scope.tags ?? LISTED_TAGS)
    .flatMap((tag) => store.all<{ key: number; at: number | null }>(sql, { ...parameters, tag, limit }))
    .sort((a, b) => (b.at ?? 0) - (a.at ?? 0) || b.key - a.key)
    .slice(0, limit)
    .map((row) => row.key);
}

/** These records, newest first. */
export function sortNewestFirst(store: Store, keys: number[]): number[] {
  const sql = 'SELECT key FROM records WHERE key IN (SELECT value FROM json_each(?)) ORDER BY at DESC, key DESC';
  return store.column(sql, JSON.stringify(keys));
}

export interface Outline {
  key: number;
  tag: string;
  at: number | null;
  /** The size of its text, without its original. */
  bytes: number;
}

export function readOutlines(store: Store, keys: number[]): Outline[] {
  const sql =
    'SELECT key, tag, at, octet_length(text) AS bytes FROM records WHERE key IN (SELECT value FROM json_each(?))';
  return store.all(sql, JSON.stringify(keys));
}

/** Each record's key and its own text, unmasked and without its original. */
export function readTexts(store: Store, keys: number[]): [key: number, text: string][] {
  const sql = 'SELECT key, text FROM records WHERE key IN (SELECT value FROM json_each(?))';
  return store.arrays(sql, JSON.stringify(keys));
}

/** The keys that match each condition of the scope, for those conditions that at most `max` records meet. */
export function listSelectiveMatches(store: Store, scope: Scope, max: number): number[][] {
  const { parameters } = inScope('', scope);
  const size = 'SELECT total((SELECT max(position) + 1 FROM entries WHERE thread = value)) AS size FROM json_each(?)';
  const fewInThreads =
    scope.threads &&
    scope.threads.length <= max / 20 &&
    (store.get<{ size: number }>(size, parameters.threads)?.size ?? 0) <= max;
  const tags = scope.tags ? 'SELECT value FROM json_each(@tags)' : 'SELECT DISTINCT tag FROM records';
  const since = scope.since === undefined ? '' : 'AND at >= @since';
  return [
    fewInThreads && 'SELECT record AS key FROM entries WHERE thread IN (SELECT value FROM json_each(@threads))',
    scope.failed && "SELECT key FROM records WHERE verdict = 'failed'",
    (scope.tags || since) && `SELECT key FROM records WHERE tag IN (${tags}) ${since}`,
    scope.mentioning && 'SELECT rowid AS key FROM words WHERE words MATCH @mentioning',
  ]
    .flatMap((sql) => (sql ? [selectKeys(store, `${sql} LIMIT @limit`, { ...parameters, limit: max + 1 })] : []))
    .filter((keys) => keys.length <= max);
}

/** The `key` column of a query. As one JSON value, many keys cross into JavaScript several times faster than as rows. */
export function selectKeys(store: Store, sql: string, parameters: Record<string, unknown>): number[] {
  const row = store.get<{ keys: string }>(`SELECT json_group_array(key) AS keys FROM (${sql})`, parameters);
  return JSON.parse(row?.keys ?? '[]') as number[];
}

/** Which of these records are in scope. */
export function keysInScope(store: Store, keys: number[], scope: Scope): Set<number> {
  const { condition, parameters } = inScope('wanted.value', scope);
  const sql = `SELECT wanted.value AS key FROM json_each(@keys) AS wanted WHERE ${condition}`;
  return new Set(selectKeys(store, sql, { ...parameters, keys: JSON.stringify(keys) }));
}

/** The records within `reach` places of each of these records, in a thread where it is live. */
export function listNeighbours(
  store: Store,
  keys: number[],
  reach: number,
): { key: number; neighbour: number; offset: number }[] {
  return store.all(
    `SELECT DISTINCT own.record AS key, near.record AS neighbour, near.position - own.position AS offset
     FROM json_each(@keys) AS wanted
     CROSS JOIN entries AS own ON own.record = wanted.value AND own.live
     CROSS JOIN entries AS near ON near.thread = own.thread AND near.live
       AND near.position BETWEEN own.position - @reach AND own.position + @reach AND near.position <> own.position`,
    { keys: JSON.stringify(keys), reach },
  );
}

/** The approximate number of records, which is accurate enough for weighting terms. */
export function recordCount(store: Store): number {
  return store.get<{ total: number | null }>('SELECT max(key) AS total FROM records')?.total ?? 0;
}

export function isMessage({ tag }: Pick<Outline, 'tag'>): boolean {
  return tag === 'user' || tag === 'assistant';
}
