import type Database from 'better-sqlite3';
import { MemoryctlError } from '../core/errors.js';
import { MIGRATIONS } from './schema.js';

/** No release will reach this format number, so a larger one means a damaged header. */
export const MAX_FORMAT = 0xffff;

export class NewerFormatError extends MemoryctlError {}

/** The store's format. Fails if it is newer than this program's. */
export function readFormat(db: Database.Database, name: string): number {
  const format = db.pragma('user_version', { simple: true }) as number;
  if (format < 0 || format > MAX_FORMAT)
    throw Object.assign(new Error('its header names no format'), { code: 'SQLITE_CORRUPT' });
  if (format <= MIGRATIONS.length) return format;
  throw new NewerFormatError(
    `The store ${name} has format ${format}, and this memoryctl reads up to format ${MIGRATIONS.length}.`,
    { fix: 'Upgrade memoryctl, and restart what has been running since before the upgrade.' },
  );
}

export function migrate(db: Database.Database, name: string): void {
  if (readFormat(db, name) === MIGRATIONS.length) return;
  db.transaction(() => {
    for (const step of MIGRATIONS.slice(readFormat(db, name))) db.exec(step);
    db.pragma(`user_version = ${MIGRATIONS.length}`);
  }).immediate();
}
