/** The checks found in commands that build, test, lint or type-check. This is derived data, and can be rebuilt. */
import type { Check, CheckFacts } from '../core/checks.js';
import { BUNDLE_HOST, RUNS_HOST, type Verdict } from '../core/records.js';
import type { Store } from './store.js';

/** A live entry of a command that runs checks or stashes files. */
export interface CheckRow {
  key: number;
  thread: number;
  position: number;
  at: number | null;
  stashes: number;
  wrapped: number;
  failed: number;
}

const COLUMNS = 'checks.record AS key, entries.thread, position, at, stashes, wrapped, failed';
const SAME_WORKSPACES =
  'SELECT thread FROM workspaces WHERE workspace IN (SELECT workspace FROM workspaces WHERE thread = @thread)';

export function saveChecks(store: Store, key: number, { checks, stashes, wrapped }: CheckFacts): void {
  const sql = 'INSERT OR REPLACE INTO checks SELECT key, at, ?, ?, ?, ? FROM records WHERE key = ?';
  const failed = checks.some(({ outcome }) => outcome === 'failed');
  store.run(sql, stashes, Number(wrapped), Number(failed), JSON.stringify(checks), key);
}

export function removeChecks(store: Store, key: number): void {
  store.run('DELETE FROM checks WHERE record = ?', key);
}

export function readChecks(store: Store, key: number): Check[] {
  const row = store.get<{ details: string }>('SELECT details FROM checks WHERE record = ?', key);
  return row ? (JSON.parse(row.details) as Check[]) : [];
}

/** In the thread's order. */
export function listCheckRows(store: Store, thread: number): CheckRow[] {
  const sql = `SELECT ${COLUMNS} FROM entries CROSS JOIN checks ON checks.record = entries.record
    WHERE thread = ? AND live ORDER BY position`;
  return store.all(sql, thread);
}

/** The rows of these threads, oldest first. Bundles are left out, since their commands ran on someone else's files. */
export function listCheckRowsSince(store: Store, threads: number[], since: number): CheckRow[] {
  const wanted = `SELECT key FROM threads WHERE key IN (SELECT value FROM json_each(?)) AND host <> '${BUNDLE_HOST}'`;
  const sql = `SELECT ${COLUMNS} FROM checks INDEXED BY checks_by_time CROSS JOIN entries ON entries.record = checks.record
    WHERE at >= ? AND live AND +entries.thread IN (${wanted}) ORDER BY at, checks.record`;
  return store.all(sql, since, JSON.stringify(threads));
}

/** This thread, and those of its workspaces that are not known to work in another checkout or on another branch. */
export function listThreadsOnBranch(store: Store, thread: number): number[] {
  const sql = `SELECT other.key FROM threads AS own, threads AS other
    WHERE own.key = @thread AND other.key IN (SELECT @thread UNION ${SAME_WORKSPACES})
      AND coalesce(other.branch = own.branch, 1)
      AND coalesce(instr(other.cwd, own.cwd) = 1 OR instr(own.cwd, other.cwd) = 1, 1)`;
  return store.column(sql, { thread });
}

/** The threads that hold what was run through memoryctl in this thread's workspaces, by its agent or by a person. */
export function listRunThreads(store: Store, thread: number): number[] {
  const sql = `SELECT key FROM threads WHERE key IN (${SAME_WORKSPACES}) AND key <> @thread AND host = '${RUNS_HOST}'
    AND coalesce(parent, '') IN ('', (SELECT id FROM threads WHERE key = @thread))`;
  return store.column(sql, { thread });
}

/** Up to `limit` commands whose verdicts were derived by an earlier release, in one thread or in all. */
export function listUnjudged(store: Store, limit: number, thread?: number): number[] {
  const sql = `SELECT record FROM unjudged WHERE @thread IS NULL
    OR EXISTS (SELECT 1 FROM entries WHERE entries.record = unjudged.record AND thread = @thread) LIMIT +@limit`;
  return store.column(sql, { limit, thread: thread ?? null });
}

/** Call inside a transaction. A null verdict leaves the stored one. */
export function saveJudgement(store: Store, key: number, verdict: Verdict | null, facts: CheckFacts | undefined): void {
  if (store.run('DELETE FROM unjudged WHERE record = ?', key).changes === 0) return;
  if (verdict)
    store.run('UPDATE records SET verdict = @verdict WHERE key = @key AND verdict <> @verdict', { key, verdict });
  if (facts) saveChecks(store, key, facts);
}
