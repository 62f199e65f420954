import type Database from 'better-sqlite3';

/** An open database. Only the files of this folder write SQL against it. */
export class Store {
  readonly #statements = new Map<string, Database.Statement>();

  constructor(
    readonly db: Database.Database,
    /** False when the file cannot be written, as in Codex's sandbox, or when this is a copy in memory. */
    readonly durable: boolean,
    readonly close: () => void,
  ) {}

  /** Whether writes are taken at all, if only in memory. */
  get writable(): boolean {
    return !this.db.readonly;
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.#prepared(sql).all(...parameters) as Row[];
  }

  each<Row>(sql: string, ...parameters: unknown[]): IterableIterator<Row> {
    return this.#prepared(sql).iterate(...parameters) as IterableIterator<Row>;
  }

  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined {
    return this.#prepared(sql).get(...parameters) as Row | undefined;
  }

  run(sql: string, ...parameters: unknown[]): Database.RunResult {
    return this.#prepared(sql).run(...parameters);
  }

  /** Takes the write lock at once: upgrading a read transaction fails, without waiting, when another has written. */
  write<T>(work: () => T): T {
    return this.db.transaction(work).immediate();
  }

  /** Changes whenever this connection or any other has written. */
  version(): string {
    const sql =
      "SELECT data_version || ' ' || total_changes() || ' ' || schema_version AS version FROM pragma_data_version, pragma_schema_version";
    return this.get<{ version: string }>(sql)?.version ?? '';
  }

  /** Many small reads cost less together, since each alone takes and drops a lock. */
  read<T>(work: () => T): T {
    return this.db.inTransaction ? work() : this.db.transaction(work).deferred();
  }

  #prepared(sql: string): Database.Statement {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, (statement = this.db.prepare(sql)));
    return statement;
  }
}
