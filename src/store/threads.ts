import type { InheritEvent, ThreadFacts } from '../core/events.js';
import { CONSULT_HOST, RUNS_HOST, type ThreadKey } from '../core/records.js';
import type { Store } from './store.js';
import { withoutForgotten } from './wiping.js';
import { PROJECT_THREADS, registerWorkspace } from './workspaces.js';

/** A `session` is a host's own thread. The others have no host, and their kind is stored in its place. */
export type ThreadKind = 'session' | 'bundle' | 'run' | 'consult' | 'pins' | 'plain';

export interface Thread extends ThreadKey {
  key: number;
  kind: ThreadKind;
  cwd: string | null;
  title: string | null;
  /** Set for a subagent, and for a thread of runs or pins. Such a thread is never a default. */
  parent: string | null;
  provider: string | null;
  /** For a clone: the id of the merged state that it was given. */
  cloneOf: string | null;
  /** 1 for a clone in which nothing has happened yet. */
  unused: number;
  activeAt: number | null;
  /** The git branch that the host last recorded. */
  branch: string | null;
  /** 1 if a program started it, and not a person. */
  automated: number;
}

export type Base = Omit<InheritEvent, 'type'>;

const THREADS = `SELECT key, host, id, cwd, title, parent, provider, clone_of AS cloneOf, unused, active_at AS activeAt,
  branch, automated, iif(host IN ('bundle', 'run', 'consult', 'pins', 'plain'), host, 'session') AS kind FROM threads`;
const RECENT_FIRST = 'ORDER BY active_at DESC, key DESC';

/** The threads of a workspace's project, most recently active first. With no workspace, all threads. */
export function listStoredThreads(store: Store, workspace?: string): Thread[] {
  if (workspace === undefined) return selectThreads(store, '1');
  return selectThreads(store, `key IN (${PROJECT_THREADS})`, { workspace });
}

/** The latest thread of this kind that is attached to the workspace itself, and not to another of its project. */
export function findOwnThread(store: Store, host: string, workspace: string, parent?: string): Thread | undefined {
  const attached = 'SELECT thread FROM workspaces WHERE workspace = @workspace';
  const condition = `host = @host AND (@parent IS NULL OR parent = @parent) AND key IN (${attached})`;
  return selectThreads(store, condition, { host, workspace, parent: parent ?? null })[0];
}

/** The threads in whose `host:id` this text occurs, most recently active first. */
export function threadsLike(store: Store, text: string): Thread[] {
  return selectThreads(store, "instr(host || ':' || id, ?)", text);
}

/** Reads rows as arrays, which is faster for thousands of threads. */
function selectThreads(store: Store, condition: string, ...parameters: unknown[]): Thread[] {
  const rows = store.arrays(`${THREADS} WHERE ${condition} ${RECENT_FIRST}`, ...parameters);
  return rows.map(
    ([key, host, id, cwd, title, parent, provider, cloneOf, unused, activeAt, branch, automated, kind]) =>
      ({ key, host, id, cwd, title, parent, provider, cloneOf, unused, activeAt, branch, automated, kind }) as Thread,
  );
}

export function threadByKey(store: Store, key: number): Thread {
  return store.get<Thread>(`${THREADS} WHERE key = ?`, key) as Thread;
}

export function findThread(store: Store, { host, id }: ThreadKey): Thread | undefined {
  return store.get(`${THREADS} WHERE id = ? AND host = ?`, id, host);
}

/** The threads whose live history holds a record: first the originals, oldest first, then clones and bundles. */
export function threadsHolding(store: Store, record: number): Thread[] {
  const holders = 'SELECT thread FROM entries WHERE record = ? AND live';
  return store.all(`${THREADS} WHERE key IN (${holders}) ORDER BY kind = 'bundle', clone_of IS NOT NULL, key`, record);
}

/** The keys of the threads that hold a record, in their live history or an undone part. */
export function threadsEverHolding(store: Store, record: number): number[] {
  return store.column('SELECT thread FROM entries WHERE record = ?', record);
}

/** A thread's subagents at any depth, and the `run` and `consult` threads of any of them. */
export function listSubagents(store: Store, thread: Thread): Thread[] {
  const family = `WITH RECURSIVE family (id) AS (
    SELECT @id UNION SELECT threads.id FROM threads JOIN family ON parent = family.id WHERE host = @host)`;
  const sql = `${family} ${THREADS} WHERE host IN (@host, '${RUNS_HOST}', '${CONSULT_HOST}') AND parent IN family`;
  return store.all(sql, { id: thread.id, host: thread.host });
}

export function listClones(store: Store, { host, id }: ThreadKey): Thread[] {
  const source = "base ->> '$.thread.id' = ? AND base ->> '$.thread.host' = ?";
  return store.all(`${THREADS} WHERE clone_of IS NOT NULL AND ${source} ORDER BY key DESC`, id, host);
}

/** Creates the thread or adds to what is known of it. */
export function saveThread(store: Store, { host, id }: ThreadKey, given: ThreadFacts): Thread {
  const facts = { ...given, ...withoutForgotten(store, { title: given.title, branch: given.branch }) };
  store.run(
    `INSERT INTO threads (host, id, cwd, title, parent, provider, clone_of, branch, automated)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, coalesce(@automated, 0))
     ON CONFLICT DO UPDATE SET cwd = coalesce(excluded.cwd, cwd), title = coalesce(excluded.title, title),
       parent = coalesce(excluded.parent, parent), provider = coalesce(excluded.provider, provider),
       clone_of = coalesce(excluded.clone_of, clone_of), branch = coalesce(excluded.branch, branch),
       automated = coalesce(@automated, automated)`,
    host,
    id,
    ...[facts.cwd, facts.title, facts.parent, facts.provider, facts.cloneOf, facts.branch].map((fact) => fact ?? null),
    { automated: facts.automated === undefined ? null : Number(facts.automated) },
  );
  return findThread(store, { host, id }) as Thread;
}

/** Recomputes a thread's `active_at` and `unused` from its entries. */
export function summariseThread(store: Store, thread: number): void {
  const latest =
    'SELECT id, at FROM entries JOIN records ON key = record WHERE thread = @thread ORDER BY position DESC';
  // A clone whose merge was forgotten is unused while it ends with the record before that merge.
  const forgotten = 'SELECT lower(hex(after)) FROM forgotten WHERE forgotten.id = unhex(clone_of)';
  store.run(
    `UPDATE threads SET active_at = (SELECT max(at) FROM (${latest} LIMIT 50)),
       unused = coalesce(coalesce((${forgotten}), clone_of) = (SELECT lower(hex(id)) FROM (${latest} LIMIT 1)), 0) WHERE key = @thread`,
    { thread },
  );
}

export function setBase(store: Store, thread: number, base: Base): void {
  store.run('UPDATE threads SET base = ?, linked = 0 WHERE key = ?', JSON.stringify(base), thread);
}

/** The threads whose inherited history has not yet been inserted before their own. */
export function unlinkedThreads(store: Store): { key: number; base: Base }[] {
  const sql = 'SELECT key, base FROM threads WHERE base IS NOT NULL AND NOT linked';
  const rows = store.all<{ key: number; base: string }>(sql);
  return rows.map(({ key, base }) => ({ key, base: JSON.parse(base) as Base }));
}

export function markLinked(store: Store, thread: number, linked: boolean): void {
  store.run('UPDATE threads SET linked = ? WHERE key = ?', Number(linked), thread);
}

export function attachThread(store: Store, thread: number, workspace: string): void {
  store.run('INSERT OR IGNORE INTO workspaces VALUES (?, ?)', workspace, thread);
  registerWorkspace(store, workspace);
}

export function listWorkspaces(store: Store, thread: number): string[] {
  return store.column<string>('SELECT workspace FROM workspaces WHERE thread = ?', thread);
}
