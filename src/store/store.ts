import type Database from 'better-sqlite3';
import { readFormat } from './format.js';

interface Connection {
  db: Database.Database;
  durable: boolean;
  close(): void;
  afterCommit?(store: Store): void;
}

/**
 * An open database. Only the files of this folder write SQL against it. A caller may keep a `Store`, but not its `db`,
 * which `switchTo` replaces.
 */
export class Store {
  #connection: Connection;
  readonly #statements = new Map<string, Database.Statement>();
  #memo: { version?: string; values: Map<string, unknown> } = { values: new Map() };

  constructor(db: Database.Database, durable: boolean, close: () => void, afterCommit?: (store: Store) => void) {
    this.#connection = { db, durable, close, afterCommit };
  }

  get db(): Database.Database {
    return this.#connection.db;
  }

  /** False when the file cannot be written, as in Codex's sandbox, or when this is a copy in memory. */
  get durable(): boolean {
    return this.#connection.durable;
  }

  readonly close = (): void => this.#connection.close();

  /** Closes this store's connection and takes over that of `other`, which must not be used afterwards. */
  switchTo(other: Store): void {
    this.close();
    this.#connection = other.#connection;
    this.#statements.clear();
    this.#memo = { values: new Map() };
  }

  /** Whether writes are accepted, even if only in memory. */
  get writable(): boolean {
    return !this.db.readonly;
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.#prepared(sql).all(...parameters) as Row[];
  }

  /** Rows as arrays, which are made several times faster than objects. */
  arrays<Row extends unknown[]>(sql: string, ...parameters: unknown[]): Row[] {
    return this.#prepared(sql)
      .raw()
      .all(...parameters) as Row[];
  }

  /** The first column of each row. */
  column<Value = number>(sql: string, ...parameters: unknown[]): Value[] {
    const statement = this.#prepared(sql).pluck();
    return statement.all(...parameters) as Value[];
  }

  each<Row>(sql: string, ...parameters: unknown[]): IterableIterator<Row> {
    return this.#prepared(sql).iterate(...parameters) as IterableIterator<Row>;
  }

  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined {
    return this.#prepared(sql).get(...parameters) as Row | undefined;
  }

  run(sql: string, ...parameters: unknown[]): Database.RunResult {
    const statement = this.#prepared(sql);
    return this.db.inTransaction ? statement.run(...parameters) : this.write(() => statement.run(...parameters));
  }

  write<T>(work: () => T): T {
    const result = this.transaction(work);
    if (!this.db.inTransaction) this.#connection.afterCommit?.(this);
    return result;
  }

  /**
   * Like `write`, but without calling `afterCommit`. It takes the write lock at once, because upgrading a read
   * transaction fails without waiting if another connection has written.
   */
  transaction<T>(work: () => T): T {
    const isOutermost = !this.db.inTransaction;
    const checked = (): T => {
      if (isOutermost) this.requireKnownFormat();
      return work();
    };
    return this.db.transaction(checked).immediate();
  }

  /** A newer memoryctl may have migrated the store since this one opened it. */
  requireKnownFormat(): void {
    readFormat(this.db, this.db.name);
  }

  /** Caches the result of `make` under `name` until any connection writes to the store. */
  remember<T>(name: string, make: () => T): T {
    const sql = `SELECT data_version || ' ' || schema_version || ' ' || total_changes() AS version
      FROM pragma_data_version, pragma_schema_version`;
    const version = this.get<{ version: string }>(sql)?.version;
    if (version !== this.#memo.version) this.#memo = { version, values: new Map() };
    const { values } = this.#memo;
    if (!values.has(name)) values.set(name, make());
    return values.get(name) as T;
  }

  /** Runs `work` in one read transaction, which saves taking a lock for each query. */
  read<T>(work: () => T): T {
    return this.db.inTransaction ? work() : this.db.transaction(work).deferred();
  }

  #prepared(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
