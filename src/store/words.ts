/** Queries on the full-text index. Each reads as little of it as possible. */
import { inScope, selectKeys, quotePhrase, type Scope } from './search.js';
import type { Store } from './store.js';

export interface Phrase {
  phrase: string;
  prefix?: boolean;
  /** A phrase that counts as the same. */
  also?: string;
}

/** The keys of the records that hold the phrase, ascending; with `limit`, the first so many. */
export function readPostings(store: Store, phrase: Phrase, limit = -1): number[] {
  const sql = 'SELECT rowid AS key FROM words WHERE words MATCH @match LIMIT @limit';
  return selectKeys(store, sql, { match: buildMatch([phrase]), limit });
}

/** The key of the `nth` newest record that contains the phrase. */
export function findNthNewestPosting(store: Store, phrase: Phrase, nth: number): number | undefined {
  const sql = 'SELECT rowid AS key FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT 1 OFFSET ?';
  return store.get<{ key: number }>(sql, buildMatch([phrase]), nth - 1)?.key;
}

/** The records from key `first` on that contain `phrase` and one of `others`. The cost depends on the rarer side. */
export function intersectPostings(store: Store, phrase: Phrase, others: Phrase[], first: number): number[] {
  const sql = 'SELECT rowid AS key FROM words WHERE words MATCH @match AND rowid >= CAST(@first AS INTEGER)';
  return selectKeys(store, sql, { match: `(${buildMatch(others, ' OR ')}) AND ${buildMatch([phrase])}`, first });
}

/** The newest records in scope that hold all the phrases. */
export function listNewestPostings(
  store: Store,
  phrases: Phrase[],
  scope: Scope,
  last: number,
  limit: number,
): number[] {
  const { condition, parameters } = inScope('words.rowid', scope);
  const sql = `SELECT rowid AS key FROM words WHERE words MATCH @match AND rowid <= CAST(@last AS INTEGER)
    AND ${condition} ORDER BY rowid DESC LIMIT @limit`;
  return selectKeys(store, sql, { ...parameters, match: buildMatch(phrases, ' AND '), last, limit });
}

/**
 * Scores these records by BM25, best first. Avoid common phrases: FTS5 reads all of a phrase's postings to weight it.
 */
export function scoreBm25(store: Store, phrases: Phrase[], keys: number[]): { key: number; score: number }[] {
  const sql = `SELECT rowid AS key, -bm25(words, 2, 1) AS score FROM words WHERE words MATCH @match
    AND rowid >= CAST(@first AS INTEGER) AND +rowid IN (SELECT value FROM json_each(@keys))
    ORDER BY score DESC, key DESC`;
  const first = keys.reduce((least, key) => Math.min(least, key));
  const rows = store.arrays<[number, number]>(sql, {
    match: buildMatch(phrases, ' OR '),
    first,
    keys: JSON.stringify(keys),
  });
  return rows.map(([key, score]) => ({ key, score }));
}

/**
 * How many records hold each of these lower-case words, most of which are expected to be in none. The index keeps
 * stems, so the words go through a scratch index with the same tokenizer.
 */
export function countPostings(store: Store, words: string[]): number[] {
  const before = store.db.pragma('temp_store', { simple: true }) as number;
  store.db.exec(`
    PRAGMA temp_store = MEMORY;
    CREATE VIRTUAL TABLE temp.guesses USING fts5 (text, content = '', tokenize = 'porter unicode61 remove_diacritics 2');
    CREATE VIRTUAL TABLE temp.guessed USING fts5vocab (temp, guesses, instance);
    CREATE VIRTUAL TABLE temp.known USING fts5vocab (main, words, row);`);
  try {
    // Not through `run`, which would take the store's write lock.
    store.db.prepare('INSERT INTO guesses (rowid, text) VALUES (1, ?)').run(words.join(' '));
    const sql = 'SELECT offset, known.doc AS hits FROM guessed CROSS JOIN known ON known.term = guessed.term';
    const counts = words.map(() => 0);
    for (const { offset, hits } of store.all<{ offset: number; hits: number }>(sql)) counts[offset] = hits;
    return counts;
  } finally {
    store.db.exec(
      `DROP TABLE temp.known; DROP TABLE temp.guessed; DROP TABLE temp.guesses; PRAGMA temp_store = ${before}`,
    );
  }
}

function buildMatch(phrases: Phrase[], operator = ''): string {
  const format = ({ phrase, prefix, also }: Phrase): string =>
    `(${quotePhrase(phrase)}${prefix ? ' *' : ''}${also ? ` OR ${quotePhrase(also)}` : ''})`;
  return phrases.map(format).join(operator);
}
