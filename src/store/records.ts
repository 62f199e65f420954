import type { MemoryRecord, NoteKind, TreeSnapshot, Verdict } from '../core/records.js';
import { dropBlobIfUnused, putBlob, readBlob, type PackedBlob } from './blobs.js';
import { index, unindex, type Indexed } from './derived.js';
import { checksumSql, recordChecksum } from './functions.js';
import type { Store } from './store.js';
import { queueWiped } from './unindexed.js';
import { findWiper, hasReadableOriginal, wipeBlob, wipeRecord } from './wiping.js';

/** A record as this store holds it. */
export interface Stored<R extends MemoryRecord = MemoryRecord> {
  key: number;
  record: R;
  /** For a command: its verdict, from its exit code or its output. Both are false if it is unknown. */
  failed: boolean;
  passed: boolean;
  blob: number | null;
  /** The row does not match its checksum. Its text then starts with a warning, and importing it again replaces it. */
  damaged?: true;
}

/** What is derived from a record when it is stored. */
export interface Derived extends Indexed {
  verdict: Verdict | null;
}

export interface RecordRow {
  key: number;
  id: Buffer;
  tag: string;
  at: number | null;
  verdict: Verdict | null;
  blob: number | null;
  fields: string;
  text: string;
  /** Absent before format 5. */
  checksum?: number | null;
}

const DAMAGE_WARNING = '[Damaged in the store, so this may be wrong. To repair it: memoryctl doctor --repair] ';

export const NOTE_TAGS = [
  'edit',
  'read',
  'search',
  'plan',
  'goal',
  'pull-request',
  'notice',
  'task',
  'report',
  'tool',
  'relayed',
  'injected',
  'answer',
  'pin',
] as const satisfies NoteKind[];

export function recordTag(record: MemoryRecord): string {
  if (record.type === 'message') return record.role;
  return record.type === 'note' ? record.kind : record.type;
}

export function fromRow({ key, id, tag, at, verdict, blob, fields, text, checksum }: RecordRow): Stored {
  const damaged = checksum !== undefined && checksum !== recordChecksum(id, tag, at, fields, text);
  const record = {
    ...ownFields(tag, damaged && !text.startsWith(DAMAGE_WARNING) ? DAMAGE_WARNING + text : text),
    id: id.toString('hex'),
    at,
    ...(JSON.parse(fields) as object),
  } as MemoryRecord;
  return { key, record, failed: verdict === 'failed', passed: verdict === 'passed', blob, ...(damaged && { damaged }) };
}

export function recordByKey(store: Store, key: number): Stored {
  return fromRow(store.get<RecordRow>('SELECT * FROM records WHERE key = ?', key) as RecordRow);
}

export function recordsByKeys(store: Store, keys: number[]): Stored[] {
  const sql = 'SELECT records.* FROM json_each(?) AS wanted CROSS JOIN records ON records.key = wanted.value';
  return store.all<RecordRow>(sql, JSON.stringify(keys)).map(fromRow);
}

/** The records that meet an SQL condition, by key. They are read in pages, so the store may be written meanwhile. */
export function* scanRecords(store: Store, condition = 'TRUE', ...parameters: unknown[]): Generator<Stored, void> {
  const sql = `SELECT * FROM records WHERE key > ? AND ${condition} ORDER BY key LIMIT 500`;
  for (let after: number | undefined = 0; after !== undefined;) {
    const rows: RecordRow[] = store.all(sql, after, ...parameters);
    yield* rows.map(fromRow);
    after = rows.at(-1)?.key;
  }
}

export function recordById(store: Store, id: string): Stored | undefined {
  const row = store.get<RecordRow>('SELECT * FROM records WHERE id = ?', Buffer.from(id, 'hex'));
  return row && fromRow(row);
}

export function keyOfRecord(store: Store, id: string): number | undefined {
  return store.get<{ key: number }>('SELECT key FROM records WHERE id = ?', Buffer.from(id, 'hex'))?.key;
}

/** Some of the records with one of these tags whose id starts with `hex`. */
export function recordsByPrefix(store: Store, hex: string, tags: readonly string[], limit: number): Stored[] {
  const [from, to] = ['0', 'f'].map((digit) => Buffer.from(hex.padEnd(32, digit), 'hex'));
  const sql =
    'SELECT * FROM records WHERE id BETWEEN ? AND ? AND tag IN (SELECT value FROM json_each(?)) ORDER BY id LIMIT ?';
  return store.all<RecordRow>(sql, from, to, JSON.stringify(tags), limit).map(fromRow);
}

export function readOriginal(store: Store, stored: Stored): Buffer {
  return Buffer.concat([...originalParts(store, stored)]);
}

export function originalParts(store: Store, { blob }: Stored): Iterable<Buffer> {
  return blob === null ? [] : readBlob(store, blob);
}

export function originalSize(store: Store, { blob }: Stored): number {
  return store.get<{ bytes: number }>('SELECT bytes FROM blobs WHERE key = ?', blob)?.bytes ?? 0;
}

/** Adds and indexes a record. If the id exists, returns undefined and replaces only a copy or a damaged row. */
export function insertRecord(store: Store, ...content: Content): number | undefined {
  return writeWithoutForgotten(store, content, insertAsGiven);
}

/** Completes a command that was stored while it was running, unless the stored output is longer. */
export function completeRecord(store: Store, ...content: Content): void {
  writeWithoutForgotten(store, content, completeAsGiven);
}

type Content = [record: MemoryRecord, original: PackedBlob | null, derived: Derived];

/** Removes forgotten secrets from a record before writing it. A record that had one is queued to be indexed later. */
function writeWithoutForgotten<T>(store: Store, content: Content, write: (store: Store, ...content: Content) => T): T {
  const wiper = findWiper(store);
  if (!wiper) return write(store, ...content);
  const [given, packed, derived] = content;
  const record = wipeRecord(wiper, given);
  const original = packed && hasReadableOriginal(record) ? wipeBlob(wiper, packed) : packed;
  if (record === given && original?.sha256 === packed?.sha256) return write(store, record, original, derived);
  const words = derived.words && { head: '', body: '' };
  const result = write(store, record, original, { verdict: derived.verdict, words, urgency: derived.urgency });
  const key = keyOfRecord(store, record.id);
  if (key !== undefined) queueWiped(store, key);
  return result;
}

const INSERT_RECORD = `INSERT OR IGNORE INTO records (id, tag, at, verdict, blob, fields, text, checksum)
  VALUES (@id, @tag, @at, @verdict, @blob, @fields, @text, ${checksumSql('@')})`;

function insertAsGiven(store: Store, ...[record, original, derived]: Content): number | undefined {
  const blob = original && putBlob(store, original);
  const [fields, text] = toColumns(record);
  const id = Buffer.from(record.id, 'hex');
  const row = { id, tag: recordTag(record), at: record.at, verdict: derived.verdict, blob, fields, text };
  const { changes, lastInsertRowid } = store.run(INSERT_RECORD, row);
  if (changes > 0) {
    index(store, Number(lastInsertRowid), derived);
    return Number(lastInsertRowid);
  }
  const known = record.copy ? undefined : recordById(store, record.id);
  // What `gc` has expired stays expired.
  const expiredAt = known?.damaged && known.record.expiredAt;
  if (known && expiredAt)
    replaceRecord(store, known, { ...record, expiredAt }, known.blob, { ...derived, words: null, urgency: null });
  else if (known?.record.copy || known?.damaged) replaceRecord(store, known, record, blob, derived);
  if (blob !== null) dropBlobIfUnused(store, blob);
  return undefined;
}

function completeAsGiven(store: Store, ...[record, original, derived]: Content): void {
  const known = recordById(store, record.id);
  if (known?.record.type !== 'command' || !known.record.running || record.type !== 'command' || record.copy) return;
  if (record.running && (original?.bytes ?? 0) < originalSize(store, known)) return;
  replaceRecord(store, known, record, original && putBlob(store, original), derived);
}

export function replaceRecord(
  store: Store,
  known: Stored,
  record: MemoryRecord,
  blob: number | null,
  derived: Derived,
): void {
  const { key } = known;
  store.run(
    'UPDATE records SET tag = ?, at = ?, verdict = ?, blob = ?, fields = ?, text = ? WHERE key = ?',
    recordTag(record),
    known.record.copy || known.damaged ? record.at : known.record.at,
    derived.verdict,
    blob,
    ...toColumns(record),
    key,
  );
  if (known.damaged) store.run(`UPDATE records SET checksum = ${checksumSql()} WHERE key = ?`, key);
  store.run('UPDATE entries SET is_state = ? WHERE record = ?', Number(record.type === 'state'), key);
  if (known.blob !== null) dropBlobIfUnused(store, known.blob);
  unindex(store, key);
  index(store, key, derived);
}

/** For a record whose checksum was made from content that was damaged already. */
export function markDamaged(store: Store, key: number): void {
  store.run('UPDATE records SET checksum = NULL WHERE key = ?', key);
}

export function redateRecord(store: Store, key: number, at: number | null): void {
  store.run('UPDATE records SET at = ? WHERE key = ?', at, key);
}

/** Adds the working tree that a hook recorded to an imported command, unless it already has one. */
export function addTreeSnapshot(store: Store, key: number, tree: TreeSnapshot): void {
  const sql = "UPDATE records SET fields = json_insert(fields, '$.tree', json(?)) WHERE key = ?";
  store.run(sql, JSON.stringify(tree), key);
}

/** The fields of a record that are stored in the `tag` and `text` columns, and not in `fields`. */
function ownFields(tag: string, text: string): object {
  if (tag === 'command') return { type: tag, command: text };
  if (tag === 'state') return { type: tag, text };
  return tag === 'user' || tag === 'assistant'
    ? { type: 'message', role: tag, text }
    : { type: 'note', kind: tag, text };
}

function toColumns(record: MemoryRecord): [fields: string, text: string] {
  const text = record.type === 'command' ? record.command : record.text;
  const own = ownFields(recordTag(record), text);
  const rest: Record<string, unknown> = {};
  for (const name in record)
    if (name !== 'id' && name !== 'at' && !(name in own)) rest[name] = record[name as keyof MemoryRecord];
  return [JSON.stringify(rest), text];
}
