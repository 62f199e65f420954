import { DRIVER } from '../../../scripts/sqlite.mjs';

const { default: Database } = await import(DRIVER);

const TABLES = ['session', 'message', 'part', 'session_v2', 'session_message', 'session_part'];

/** The tables that memoryctl reads, with their indexes, as SQL. The rest of the database is left out. */
export function dumpSessions(file) {
  const db = new Database(file, { readonly: true });
  const statements = TABLES.flatMap((table) => {
    const columns = db.pragma(`table_info(${table})`).map(({ name }) => `quote("${name}")`);
    if (columns.length === 0) return [];
    const schema = db.prepare('SELECT sql FROM sqlite_master WHERE tbl_name = ? AND sql NOT NULL').pluck().all(table);
    const rows = db
      .prepare(`SELECT ${columns.join(" || ',' || ")} FROM ${table} ORDER BY rowid`)
      .pluck()
      .all();
    return [...schema, ...rows.map((row) => `INSERT INTO ${table} VALUES(${row})`)];
  });
  db.close();
  return ['PRAGMA foreign_keys = OFF', 'BEGIN', ...statements, 'COMMIT'].map((statement) => `${statement};\n`).join('');
}
