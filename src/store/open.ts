import fs from 'node:fs';
import path from 'node:path';
import type Database from 'better-sqlite3';
import { errorCode, MemoryctlError, errorMessage } from '../core/errors.js';
import { makeFolder } from '../io/files.js';
import { openDatabase } from '../io/sqlite.js';
import { isDamage } from './damage.js';
import { loadKnownSecrets } from './derived.js';
import { migrate, readFormat } from './format.js';
import { addFunctions } from './functions.js';
import { saveKeptOut, syncKeptOut } from './kept-out.js';
import { claimForMachine } from './machine.js';
import { MIGRATIONS } from './schema.js';
import { Store } from './store.js';

const FILE_NAME = 'memory.db';
const BUSY_TIMEOUT_MS = 30_000;
const SHORT_TIMEOUT_MS = 100;
const MAX_COPY_BYTES = 512 << 20;
const NOT_WRITABLE = /^(?:EROFS|EACCES|EPERM|SQLITE_READONLY|SQLITE_CANTOPEN)/;

export function storeFile(home: string): string {
  return path.join(home, FILE_NAME);
}

/** Opens the store in `home`, creating it if need be. Where nothing can be written, it is opened for reading. */
export function openStore(home: string): Store {
  const file = storeFile(home);
  let store: Store | undefined;
  try {
    store = openFile(file);
    syncKeptOut(store, home);
    loadKnownSecrets(store);
    return store;
  } catch (error) {
    store?.close();
    if (error instanceof MemoryctlError) throw error;
    throw new MemoryctlError(`Cannot open the store ${file}: ${errorMessage(error)}.`, {
      fix: suggestFix(error),
      cause: error,
    });
  }
}

/** Makes sure that the store takes writes, if only in a copy in memory. False if it is too large to copy. */
export function makeWritable(store: Store): boolean {
  return store.writable || switchToCopy(store);
}

/** For a caller that cannot wait long: if another writer holds the store past the timeout, it becomes a copy in memory. */
export function limitWaiting(store: Store, timeoutMs: number): void {
  store.db.pragma(`busy_timeout = ${timeoutMs}`);
  try {
    if (store.durable) store.write(() => {});
  } catch (error) {
    if (!errorCode(error).startsWith('SQLITE_BUSY') || !switchToCopy(store)) throw error;
  }
}

/** For a write that can be left to a later command: gives it up if another writer holds the store for long. */
export function unlessLocked(store: Store, work: () => void): void {
  const before = store.db.pragma('busy_timeout', { simple: true }) as number;
  store.db.pragma(`busy_timeout = ${SHORT_TIMEOUT_MS}`);
  try {
    work();
  } catch (error) {
    if (!errorCode(error).startsWith('SQLITE_BUSY')) throw error;
  } finally {
    store.db.pragma(`busy_timeout = ${before}`);
  }
}

function switchToCopy(store: Store): boolean {
  const pages = (name: string): number => store.db.pragma(name, { simple: true }) as number;
  if (pages('page_count') * pages('page_size') > MAX_COPY_BYTES) return false;
  store.switchTo(openInMemory(store.db.serialize()));
  return true;
}

function suggestFix(error: unknown): string {
  if (isDamage(error)) return 'To save what it holds: memoryctl doctor --repair';
  const full = /^(?:SQLITE_FULL|SQLITE_IOERR_(?:SHMSIZE|WRITE)|ENOSPC|EDQUOT)/.test(errorCode(error));
  return full ? 'The disk may be full; nothing was lost.' : 'Set MEMORYCTL_HOME to use another folder.';
}

function openFile(file: string): Store {
  try {
    return openWritable(file);
  } catch (error) {
    if (!NOT_WRITABLE.test(errorCode(error))) throw error;
    return openReadOnly(file);
  }
}

function openWritable(file: string): Store {
  const home = path.dirname(file);
  makeFolder(home);
  claimForMachine(home);
  // Closing any descriptor of a database drops this process's locks on it, so an existing file is not opened here.
  if (!fs.existsSync(file)) fs.closeSync(fs.openSync(file, 'a', 0o600));
  fs.accessSync(file, fs.constants.W_OK);
  const db = connect(file);
  try {
    // Racing first opens get SQLITE_BUSY here whatever the timeout.
    retryOn(/^SQLITE_BUSY/, () => db.pragma('journal_mode = WAL'));
    db.pragma('synchronous = NORMAL');
    migrate(db, file);
  } catch (error) {
    db.close();
    throw error;
  }
  // A read-only connection that closes last leaves the WAL's files in place, which a sandboxed reader needs.
  const keeper = connect(file, { readonly: true });
  readFormat(keeper, file);
  const close = (): void => {
    process.off('exit', close);
    if (!db.open) return;
    try {
      db.pragma('busy_timeout = 0');
      db.pragma('wal_checkpoint(TRUNCATE)');
    } catch {
      // The WAL stays valid, and the next writer checkpoints it.
    }
    db.close();
    keeper.close();
  };
  process.on('exit', close);
  return new Store(db, true, close, (store) => saveKeptOut(store, home));
}

function openReadOnly(file: string): Store {
  if (!fs.existsSync(file)) return openInMemory();
  try {
    return retryOn(/^SQLITE_READONLY_RECOVERY/, () => {
      const db = connect(file, { readonly: true });
      const store = new Store(db, false, () => db.close());
      try {
        if (readFormat(db, file) === MIGRATIONS.length || switchToCopy(store)) return store;
        throw new MemoryctlError(
          `The store ${file} must be upgraded, but it cannot be written here and is too large to copy. Run memoryctl status once in a terminal outside the sandbox.`,
        );
      } catch (error) {
        db.close();
        throw error;
      }
    });
  } catch (error) {
    // Another program removed the WAL's files, and they cannot be made again here. The main file is then complete.
    const complete = !fs.statSync(`${file}-wal`, { throwIfNoEntry: false })?.size;
    if (complete && NOT_WRITABLE.test(errorCode(error))) return openInMemory(fs.readFileSync(file));
    throw error;
  }
}

function openInMemory(image?: Buffer): Store {
  image?.fill(1, 18, 20); // these two header bytes say WAL, which a database in memory cannot have
  const db = connect(image?.length ? image : ':memory:');
  db.pragma('temp_store = MEMORY');
  migrate(db, 'in memory');
  return new Store(db, false, () => db.close());
}

export function connect(source: string | Buffer, options: Database.Options = {}): Database.Database {
  return addFunctions(openDatabase(source, { timeout: BUSY_TIMEOUT_MS, ...options }));
}

function retryOn<T>(codes: RegExp, attempt: () => T): T {
  for (let tries = 1; ; tries++) {
    try {
      return attempt();
    } catch (error) {
      if (tries >= 100 || !codes.test(errorCode(error))) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5 + Math.random() * 45);
    }
  }
}
