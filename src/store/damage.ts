import { errorCode, errorMessage } from '../core/errors.js';
import { isBlobIntact } from './blobs.js';
import { checksumSql } from './functions.js';
import { listRecordsWithBlob } from './mentions.js';
import type { Store } from './store.js';

/** An original that does not match its checksum, and the records that it belongs to. */
export interface DamagedBlob {
  key: number;
  sha256: Buffer;
  records: number[];
}

/** Whether an error means that the database file is damaged. */
export function isDamage(error: unknown): boolean {
  if (/^SQLITE_(?:CORRUPT|NOTADB|IOERR_(?:SHORT_)?READ)/.test(errorCode(error))) return true;
  const unreadable = /^(?:no such (?:table|column|index)|vtable constructor|unsupported file format|invalid fts5)/;
  // If a migration finds its tables already there, the header has the wrong format number.
  const migrated = /^(?:duplicate column name|\w+ \w+ already exists)/;
  if (errorCode(error).startsWith('SQLITE_'))
    return [unreadable, migrated].some((each) => each.test(errorMessage(error)));
  return error instanceof Error && error.cause !== undefined && isDamage(error.cause);
}

/** What is wrong with the file's pages, its indexes, the links between its rows and the JSON in them. */
export function checkStructure(store: Store): string[] {
  const checks = [
    'SELECT integrity_check AS finding FROM pragma_integrity_check',
    `SELECT format('%d rows of %s refer to missing rows of %s', count(*), "table", parent) AS finding
     FROM pragma_foreign_key_check GROUP BY "table", parent`,
    ...[
      ['records', 'fields'],
      ['ledger', 'details'],
      ['threads', "coalesce(base, '{}')"],
    ].map(
      ([table, column]) => `SELECT format('%d rows of ${table} are garbled', count(*)) AS finding
        FROM ${table} WHERE NOT json_valid(${column}) HAVING count(*) > 0`,
    ),
  ];
  const findings = checks.flatMap((sql) => {
    try {
      return store.all<{ finding: string }>(sql).flatMap((row) => row.finding.split('\n'));
    } catch (error) {
      if (!isDamage(error)) throw error;
      return [errorMessage(error)];
    }
  });
  return [...new Set(findings)].filter((finding) => finding !== 'ok' && !finding.startsWith('***'));
}

/** Verifies every original against its checksum. */
export function findDamagedBlobs(store: Store, onProgress: (done: number, total: number) => void): DamagedBlob[] {
  const blobs = store.all<{ key: number; sha256: Buffer }>('SELECT key, sha256 FROM blobs ORDER BY key');
  return blobs
    .filter(({ key }, done) => {
      onProgress(done, blobs.length);
      return !isBlobIntact(store, key);
    })
    .map((blob) => ({ ...blob, records: listRecordsWithBlob(store, blob.key) }))
    .filter(({ records }) => records.length > 0);
}

/** The keys of the records whose rows do not match their checksums. */
export function findDamagedRecords(store: Store): number[] {
  const sql = `SELECT key FROM records WHERE checksum IS NOT ${checksumSql()}`;
  return store.column(sql);
}

export function countTotals(store: Store): { threads: number; records: number; originals: number } {
  const sql = `SELECT (SELECT count(*) FROM threads) AS threads, (SELECT count(*) FROM records) AS records,
    (SELECT count(*) FROM blobs) AS originals`;
  return store.get(sql) as ReturnType<typeof countTotals>;
}

export function allRecordKeys(store: Store): number[] {
  return store.column('SELECT key FROM records');
}
