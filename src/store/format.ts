import type Database from 'better-sqlite3';
import { MemoryctlError } from '../core/errors.js';
import { MIGRATIONS } from './schema.js';

/** No release will count this far, so a larger number is a damaged header. */
export const MAX_FORMAT = 0xffff;

export class NewerFormatError extends MemoryctlError {}

/** The store's format. Fails if it is newer than this program's. */
export function readFormat(db: Database.Database, name: string): number {
  const format = db.pragma('user_version', { simple: true }) as number;
  if (format < 0 || format > MAX_FORMAT)
    throw Object.assign(new Error('its header names no format'), { code: 'SQLITE_CORRUPT' });
  if (format <= MIGRATIONS.length) return format;
  throw new NewerFormatError(
    `The store ${name} has format ${format}, and this memoryctl reads up to format ${MIGRATIONS.length}. Upgrade memoryctl, and restart what has been running since before the upgrade.`,
  );
}

export function migrate(db: Database.Database, name: string): void {
  if (readFormat(db, name) === MIGRATIONS.length) return;
  db.transaction(() => {
    for (const step of MIGRATIONS.slice(readFormat(db, name))) db.exec(step);
    db.pragma(`user_version = ${MIGRATIONS.length}`);
  }).immediate();
}

/**
 * Lets a store of an earlier format be read where it cannot be migrated. Temporary views stand in for the
 * tables and columns that it lacks. `current` is an empty store of the present format.
 */
export function addStandIns(db: Database.Database, current: Database.Database): void {
  const listColumns = (source: Database.Database, table: string): { name: string; dflt_value: string | null }[] =>
    source.pragma(`table_info(${table})`) as ReturnType<typeof listColumns>;
  db.pragma('temp_store = MEMORY');
  for (const table of current
    .prepare("SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
    .pluck()
    .all() as string[]) {
    const present = listColumns(db, table).map(({ name }) => name);
    // A row without a checksum is not checked, while one with a null checksum would be damaged.
    const missing = listColumns(current, table).filter(({ name }) => name !== 'checksum' && !present.includes(name));
    if (missing.length === 0) continue;
    const defaults = missing.map(({ name, dflt_value }) => `${dflt_value ?? 'NULL'} AS "${name}"`).join(', ');
    const select = present.length > 0 ? `SELECT *, ${defaults} FROM main.${table}` : `SELECT ${defaults} WHERE 0`;
    db.exec(`CREATE TEMP VIEW ${table} AS ${select}`);
  }
}
