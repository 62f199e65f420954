/** The search indexes. They can be rebuilt from the records. */
import type { CheckFacts } from '../core/checks.js';
import { addKnownSecrets } from '../core/secrets/known.js';
import { removeChecks, saveChecks } from './checks.js';
import { DERIVED_SCHEMA } from './schema.js';
import { setSetting, VECTOR_TAG } from './settings.js';
import { rebuildMissingSketches } from './sketches.js';
import type { Store } from './store.js';

export interface Indexed {
  /** The text for the word index; null for a record that is not searchable. */
  words: { head: string; body: string } | null;
  /** Its priority in the embedding queue, highest first; null if it is not embedded. */
  urgency: number | null;
  /** For a command that checks or stashes. */
  facts?: CheckFacts;
  /** The secrets that it gives, which other records may repeat. */
  secrets?: string[];
}

const TABLES = ['words', 'vectors', 'sketches', 'unembedded'];
/** The words that wait for the end of `batchWords`, by record key. */
const batches = new WeakMap<Store, Map<number, Indexed['words']>>();

export function index(store: Store, key: number, { words, urgency, facts, secrets = [] }: Indexed): void {
  for (const secret of secrets) store.run('INSERT OR IGNORE INTO known_secrets VALUES (?, ?)', key, secret);
  if (facts) saveChecks(store, key, facts);
  const batch = batches.get(store);
  if (batch) batch.set(key, words);
  else insertWords(store, key, words);
  if (urgency !== null) store.run('INSERT OR IGNORE INTO unembedded VALUES (?, ?)', urgency, key);
}

/**
 * Runs `work`, and indexes the words of its records together at the end. An insert into `records` opens a savepoint, at
 * which FTS5 writes out its buffer, so indexing in between doubles the time. Call inside a transaction.
 */
export function batchWords(store: Store, work: () => void): void {
  const batch = new Map<number, Indexed['words']>();
  batches.set(store, batch);
  try {
    work();
  } finally {
    batches.delete(store);
  }
  for (const [key, words] of batch) insertWords(store, key, words);
}

function insertWords(store: Store, key: number, words: Indexed['words']): void {
  if (words) store.run('INSERT INTO words (rowid, head, body) VALUES (?, ?, ?)', key, words.head, words.body);
}

/** Takes a record out of search. Its words stay in the index's pages until `compactDerived`. */
export function unindex(store: Store, key: number): void {
  removeChecks(store, key);
  batches.get(store)?.delete(key);
  store.run('DELETE FROM known_secrets WHERE record = ?', key);
  store.run('DELETE FROM words WHERE rowid = ?', key);
  store.run('DELETE FROM vectors WHERE record = ?', key);
  store.run('DELETE FROM unembedded WHERE urgency IN (0, 1, 2, 3) AND record = ?', key);
}

/** Makes this process mask the secrets that the store's records gave. */
export function loadKnownSecrets(store: Store): void {
  addKnownSecrets(store.column<string>('SELECT secret FROM known_secrets'));
}

/** Rewrites the word index without what was taken out of it. Call inside a transaction. */
export function compactDerived(store: Store): void {
  store.run("INSERT INTO words (words) VALUES ('optimize')");
  rebuildMissingSketches(store);
}

/** Recreates the tables empty; every record must then be indexed again. Call inside a transaction. */
export function resetDerived(store: Store): void {
  for (const table of TABLES) store.db.exec(`DROP TABLE IF EXISTS ${table}`);
  store.db.exec(DERIVED_SCHEMA);
  setSetting(store, VECTOR_TAG, undefined);
}
