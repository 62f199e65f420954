import { isObject, tryParse } from '../core/json.js';
import { isBlobIntact, readDeflatedParts, type PackedBlob } from './blobs.js';
import { UNCHECKED_MESSAGES } from './corrections.js';
import { isDamage } from './damage.js';
import type { Entry } from './entries.js';
import { SELECT_TOMBSTONES, type Tombstone } from './forgotten.js';
import { findDecision, type Decision } from './ledger.js';
import type { NoticeRow } from './notices.js';
import { parseWorkspaceRow, SELECT_WORKSPACES, type KnownWorkspace, type Link, type WorkspaceRow } from './projects.js';
import { fromRow, type RecordRow, type Stored } from './records.js';
import type { Store } from './store.js';
import type { Base, Thread } from './threads.js';

export interface SnapshotThread extends Omit<Thread, 'unused' | 'activeAt'> {
  base: Base | undefined;
  workspaces: string[];
}

export interface SnapshotProjects {
  workspaces: KnownWorkspace[];
  worktrees: { workspace: string; folder: string }[];
  links: Link[];
}

const PAGE_ROWS = 200;
/** A scan gives up after this many failed reads in a row, by which time it has skipped about 100,000 keys. */
const MAX_FAILED_READS = 5000;

/** Reads the non-derived data of a backup of any format, or of a damaged store. Skips what is damaged. */
export class SnapshotReader {
  /** Whether anything had to be skipped. */
  damaged = false;

  constructor(readonly store: Store) {}

  get format(): number {
    return this.store.db.pragma('user_version', { simple: true }) as number;
  }

  /** Whether some of its user messages may have been written by a host or a program. */
  hasUncheckedMessages(): boolean {
    return this.format < 5 || this.setting(UNCHECKED_MESSAGES) !== undefined;
  }

  /** Format 1 has neither tombstones nor excluded folders. */
  tombstones(): Tombstone[] {
    if (this.format <= 1) return [];
    return this.#rows<Tombstone>(SELECT_TOMBSTONES).filter((row) => typeof row.cause === 'string');
  }

  excluded(): string[] {
    if (this.format <= 1) return [];
    return this.#rows<{ folder: string }>('SELECT folder FROM excluded').map((row) => row.folder);
  }

  /** Formats before 5 know a workspace only by its path. */
  projects(): SnapshotProjects {
    if (this.format < 5) return { workspaces: [], worktrees: [], links: [] };
    const readTexts = <Row extends object>(sql: string): Row[] =>
      this.#rows<Row>(sql).filter((row) =>
        this.#verify(Object.values(row).every((value) => typeof value === 'string')),
      );
    const isSound = ({ rootsRead, seenAt, replacedAt, ...texts }: WorkspaceRow): boolean =>
      texts.workspace !== null && areAllText(texts) && [rootsRead, seenAt, replacedAt ?? 0].every(Number.isSafeInteger);
    const rows = this.#rows<WorkspaceRow>(SELECT_WORKSPACES).filter((row) => this.#verify(isSound(row)));
    return {
      workspaces: rows.map(parseWorkspaceRow),
      worktrees: readTexts('SELECT workspace, folder FROM worktrees'),
      links: readTexts('SELECT workspace, other, kind FROM links'),
    };
  }

  threads(): SnapshotThread[] {
    const workspaces = new Map<number, string[]>();
    for (const { thread, workspace } of this.#rows<{ thread: number; workspace: string }>('SELECT * FROM workspaces'))
      workspaces.set(thread, [...(workspaces.get(thread) ?? []), String(workspace)]);
    const facts = this.format < 5 ? 'NULL AS branch, 0 AS automated' : 'branch, automated';
    const sql = `SELECT key, host, id, cwd, title, parent, provider, clone_of AS cloneOf, base, ${facts} FROM threads WHERE`;
    return [...this.#scan<Thread & { base: string | null }>(sql, 'key')]
      .filter((row) => this.#verify(row.key > 0 && areAllText(row) && row.host !== null && row.id !== null))
      .map((row) => ({
        ...row,
        base: tryParse(row.base ?? undefined) as Base | undefined,
        workspaces: workspaces.get(row.key) ?? [],
      }));
  }

  entries(thread: number): Entry[] {
    const sql = `SELECT position, record, live, is_state AS isState FROM entries WHERE thread = ${Number(thread)} AND`;
    return [...this.#scan<Entry & { position: number }>(sql, 'position')];
  }

  notices(thread: number): NoticeRow[] {
    if (this.format < 5) return [];
    return this.#rows<NoticeRow>('SELECT at, kind, bytes FROM notices WHERE thread = ?', thread).filter(
      ({ at, kind, bytes }) => this.#verify(typeof kind === 'string' && [at, bytes].every(Number.isSafeInteger)),
    );
  }

  /** In the order in which they were stored. */
  *records(): Generator<Stored, void> {
    for (const row of this.#scan<RecordRow>('SELECT * FROM records WHERE', 'key')) {
      const { id, tag, at, fields, text } = row;
      const typed = Buffer.isBuffer(id) && id.length === 16 && (at === null || Number.isSafeInteger(at));
      if (!this.#verify(typed && areAllText({ tag, text }) && text !== null && isObject(tryParse(fields)))) continue;
      const stored = fromRow(row);
      this.#verify(!stored.damaged);
      yield stored;
    }
  }

  /** A damaged original has no parts, but keeps its checksum so that it can be repaired later. */
  original(key: number): (PackedBlob & { intact: boolean }) | undefined {
    const [blob] = this.#rows<{ sha256: Buffer; bytes: number }>('SELECT sha256, bytes FROM blobs WHERE key = ?', key);
    if (!blob || !this.#verify(Buffer.isBuffer(blob.sha256) && Number.isSafeInteger(blob.bytes))) return undefined;
    const intact = this.#verify(isBlobIntact(this.store, key));
    return { ...blob, intact, parts: intact ? { [Symbol.iterator]: () => readDeflatedParts(this.store, key) } : [] };
  }

  decision(record: number): Decision | undefined {
    try {
      return findDecision(this.store, record);
    } catch (error) {
      if (!isDamage(error) && !(error instanceof SyntaxError)) throw error;
      this.damaged = true;
      return undefined;
    }
  }

  setting(name: string): string | undefined {
    return this.#rows<{ value: string }>('SELECT value FROM settings WHERE name = ?', name)[0]?.value;
  }

  /** Vectors are derived, but are copied because embedding is the slow part of a restore. */
  vectors(record: number): Buffer | undefined {
    const [row] = this.#tryRead<{ data: Buffer }>('SELECT data FROM vectors WHERE record = ?', record).rows;
    return Buffer.isBuffer(row?.data) ? row.data : undefined;
  }

  /** Pages through a table by `column`, skipping unreadable rows. `select` must end in `WHERE` or `AND`. */
  *#scan<Row>(select: string, column: keyof Row & string): Generator<Row, void> {
    const sql = `${select} ${column} >= ? ORDER BY ${column} LIMIT ${PAGE_ROWS}`;
    for (let from = 0, failedReads = 0; failedReads < MAX_FAILED_READS;) {
      const { rows, failed } = this.#tryRead<Row>(sql, from);
      this.damaged ||= failed;
      if (rows.length === 0 && !failed) return;
      const fresh = rows.filter((row) => Number(row[column]) >= from);
      yield* fresh;
      from = Math.max(from + Math.floor(failedReads / 100), Number(fresh.at(-1)?.[column] ?? 0)) + 1;
      failedReads = fresh.length > 0 ? 0 : failedReads + 1;
    }
  }

  #rows<Row>(sql: string, ...parameters: unknown[]): Row[] {
    const { rows, failed } = this.#tryRead<Row>(sql, ...parameters);
    this.damaged ||= failed;
    return rows;
  }

  /** The rows up to the first that cannot be read. */
  #tryRead<Row>(sql: string, ...parameters: unknown[]): { rows: Row[]; failed: boolean } {
    const rows: Row[] = [];
    try {
      for (const row of this.store.each<Row>(sql, ...parameters)) rows.push(row);
      return { rows, failed: false };
    } catch (error) {
      if (!isDamage(error)) throw error;
      return { rows, failed: true };
    }
  }

  #verify(condition: boolean): boolean {
    this.damaged ||= !condition;
    return condition;
  }
}

function areAllText(row: object): boolean {
  return Object.values({ ...row, key: null, automated: null }).every(
    (value) => value === null || typeof value === 'string',
  );
}
