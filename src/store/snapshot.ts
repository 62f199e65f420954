/** Whole copies of a store: writing one, opening one, and putting one in a store's place. */
import fs from 'node:fs';
import { ignoreErrors, MemoryctlError } from '../core/errors.js';
import { readBytes } from '../io/chunks.js';
import { withDescriptor } from '../io/files.js';
import { isDamage } from './damage.js';
import { readFormat } from './format.js';
import { connect } from './open.js';
import { Store } from './store.js';

const MAGIC = 'SQLite format 3\0';

export function isDatabase(file: string): boolean {
  return readBytes(file, 0, MAGIC.length).toString('latin1') === MAGIC;
}

/** A store in use is in WAL mode, which its header says. A backup is not. */
export function isBackup(file: string): boolean {
  if (!isDatabase(file) || readBytes(file, 18, 1)[0] !== 1) return false;
  const snapshot = ignoreErrors(() => openSnapshot(file, file));
  snapshot?.close();
  return snapshot !== undefined;
}

/** Copies the store as it is at one instant, while others go on writing. `file` must be empty. */
export function writeSnapshot(store: Store, file: string): void {
  store.db.prepare('VACUUM INTO ?').run(file);
}

/** Opens a backup or another store for reading, in whichever known format it has. */
export function openSnapshot(file: string, name: string): Store {
  const db = connect(file, { readonly: true, fileMustExist: true });
  try {
    // This lets SQLite read what is left of a truncated file. The connection still cannot write.
    db.unsafeMode(true).pragma('writable_schema = ON');
    db.pragma('trusted_schema = OFF');
    // The limit stops the scan before the later pages of the schema, which may be lost.
    const tables = "SELECT name FROM sqlite_schema WHERE name IN ('blob_parts', 'records') LIMIT 2";
    if (db.prepare(tables).all().length !== 2)
      throw new MemoryctlError(`${name} is a SQLite database, but not a backup of memoryctl's.`);
    readFormat(db, name);
    return new Store(db, false, () => db.close());
  } catch (error) {
    db.close();
    if (!isDamage(error)) throw error;
    throw new MemoryctlError(`${name} is cut short or damaged: its list of tables cannot be read.`, { cause: error });
  }
}

/** Overwrites the database `file` with `store` through SQLite, so that other open connections see the new content. */
export async function overwriteDatabase(store: Store, file: string): Promise<void> {
  try {
    const { totalPages } = await store.db.backup(file, { progress: () => 0x7fffffff });
    if (totalPages === 0) throw new MemoryctlError('Another memoryctl is writing to the store. Run the command again.');
  } catch (error) {
    if (!isDamage(error)) throw error;
    // SQLite cannot open the file, so no other process is using it, and it can be replaced directly.
    const temporary = `${store.db.name}.new`;
    fs.writeFileSync(temporary, '', { mode: 0o600 });
    writeSnapshot(store, temporary);
    flush(temporary);
    for (const suffix of ['-wal', '-shm']) fs.rmSync(file + suffix, { force: true });
    fs.renameSync(temporary, file);
  }
}

export function flush(file: string): void {
  withDescriptor(file, 'r+', fs.fsyncSync);
}
