import type { Store } from './store.js';

/** Which records a search may return. */
export interface Scope {
  /** Thread keys; null for all. */
  threads: number[] | null;
  tags?: readonly string[];
  since?: number;
  /** Phrases of which a record must hold one. */
  mentioning?: string[];
}

/** Words in a row. All search terms are phrases, which is what keeps a query's text from being read as syntax. */
function quoted(phrase: string): string {
  return `"${phrase.replaceAll('"', '""').replaceAll('\0', ' ')}"`;
}

function anyOf(phrases: string[]): string {
  return phrases.map(quoted).join(' OR ');
}

/** The SQL condition for a record key being in scope, and its named parameters. */
export function inScope(key: string, scope: Scope): { condition: string; parameters: Record<string, unknown> } {
  const threads = scope.threads ? 'AND +thread IN (SELECT value FROM json_each(@threads))' : '';
  const conditions = [`EXISTS (SELECT 1 FROM entries WHERE entries.record = ${key} ${threads})`];
  const own = [
    ...(scope.tags ? ['tag IN (SELECT value FROM json_each(@tags))'] : []),
    ...(scope.since === undefined ? [] : ['at >= @since']),
  ];
  if (own.length > 0)
    conditions.push(`EXISTS (SELECT 1 FROM records AS own WHERE own.key = ${key} AND ${own.join(' AND ')})`);
  if (scope.mentioning)
    conditions.push(`+${key} IN (SELECT rowid FROM words AS named WHERE named.words MATCH @mentioning)`);
  const parameters = {
    threads: JSON.stringify(scope.threads),
    tags: JSON.stringify(scope.tags ?? null),
    since: scope.since ?? null,
    mentioning: anyOf(scope.mentioning ?? []),
  };
  return { condition: conditions.join(' AND '), parameters };
}

/** The best BM25 matches for any of the phrases. */
export function matchWords(
  store: Store,
  phrases: string[],
  scope: Scope,
  limit: number,
): { key: number; score: number }[] {
  const { condition, parameters } = inScope('words.rowid', scope);
  return store.all(
    `SELECT rowid AS key, -bm25(words, 2, 1) AS score FROM words WHERE words MATCH @match AND ${condition}
     ORDER BY score DESC, key DESC LIMIT @limit`,
    { ...parameters, match: anyOf(phrases), limit },
  );
}

export function countMatches(store: Store, phrase: string): number {
  return (
    store.get<{ hits: number }>('SELECT count(*) AS hits FROM words WHERE words MATCH ?', quoted(phrase))?.hits ?? 0
  );
}

/** Which of these records hold the phrase. */
export function holdersOf(store: Store, phrase: string, keys: number[]): Set<number> {
  const sql = 'SELECT rowid AS key FROM words WHERE words MATCH ? AND +rowid IN (SELECT value FROM json_each(?))';
  return new Set(store.all<{ key: number }>(sql, quoted(phrase), JSON.stringify(keys)).map((row) => row.key));
}

/** The newest commands in scope whose command line holds the phrase. */
export function commandsWith(store: Store, phrase: string, scope: Scope, limit: number): number[] {
  const { condition, parameters } = inScope('words.rowid', { ...scope, tags: ['command'] });
  const sql = `SELECT rowid AS key FROM words WHERE words MATCH @match AND ${condition} ORDER BY rowid DESC LIMIT @limit`;
  return store
    .all<{ key: number }>(sql, { ...parameters, match: `head: ${quoted(phrase)}`, limit })
    .map((row) => row.key);
}

export function newestIn(store: Store, scope: Scope, limit: number): number[] {
  const { condition, parameters } = inScope('records.key', scope);
  const sql = `SELECT key FROM records WHERE ${condition} ORDER BY at DESC, key DESC LIMIT @limit`;
  return store.all<{ key: number }>(sql, { ...parameters, limit }).map((row) => row.key);
}

/** Which of these records are in scope. */
export function keysInScope(store: Store, keys: number[], scope: Scope): Set<number> {
  const { condition, parameters } = inScope('wanted.value', scope);
  const sql = `SELECT wanted.value AS key FROM json_each(@keys) AS wanted WHERE ${condition}`;
  return new Set(store.all<{ key: number }>(sql, { ...parameters, keys: JSON.stringify(keys) }).map((row) => row.key));
}

/** The messages within `reach` places of each of these messages, in a thread where it is live. */
export function neighboursOf(
  store: Store,
  keys: number[],
  reach: number,
): { key: number; neighbour: number; offset: number }[] {
  return store.all(
    `SELECT DISTINCT own.record AS key, near.record AS neighbour, near.position - own.position AS offset
     FROM json_each(@keys) AS wanted
     CROSS JOIN records AS self ON self.key = wanted.value AND self.tag IN ('user', 'assistant')
     CROSS JOIN entries AS own ON own.record = wanted.value AND own.live
     CROSS JOIN entries AS near ON near.thread = own.thread AND near.live
       AND near.position BETWEEN own.position - @reach AND own.position + @reach AND near.position <> own.position
     CROSS JOIN records AS other ON other.key = near.record AND other.tag IN ('user', 'assistant')`,
    { keys: JSON.stringify(keys), reach },
  );
}

/** About how many records there are, which is all that weighing a term needs. */
export function recordCount(store: Store): number {
  return store.get<{ total: number | null }>('SELECT max(key) AS total FROM records')?.total ?? 0;
}
