/**
 * SQLite reads nothing of a file whose first page is damaged, although that page holds only the header and the root of
 * the list of tables. Both can be made again. The layout is in https://www.sqlite.org/fileformat.html.
 */
import fs from 'node:fs';
import { MemoryctlError } from '../core/errors.js';
import { withDescriptor } from '../io/files.js';
import { isDamage } from './damage.js';
import { MAX_FORMAT, NewerFormatError } from './format.js';
import { connect } from './open.js';
import { MIGRATIONS } from './schema.js';
import { openSnapshot } from './snapshot.js';
import type { Store } from './store.js';

/** SQLite's default, which every store has. */
const PAGE_BYTES = 4096;
const HEADER_BYTES = 100;
const [INTERIOR_PAGE, LEAF_PAGE] = [5, 13];
const FORMAT_OFFSET = 60;
/** For each format, a table, index or trigger that it added. */
const FORMAT_MARKERS = ['records', 'forgotten', 'sketches', 'transcripts_as_seen', 'record_changed'];

/** Makes a store's file readable, whatever its first page holds. Use it on a copy only. */
export function rebuildFirstPage(file: string): void {
  rewriteHeader(file, 1);
  if (readSchemaNames(file).length === 0) rewriteSchemaRoot(file);
  const names = readSchemaNames(file);
  rewriteHeader(file, Math.max(1, FORMAT_MARKERS.findLastIndex((name) => names.includes(name)) + 1));
}

/** The names in the schema, up to the first that cannot be read. */
function readSchemaNames(file: string): string[] {
  const names: string[] = [];
  let store: Store | undefined;
  try {
    store = openSnapshot(file, file);
    for (const { name } of store.each<{ name: string }>('SELECT name FROM sqlite_schema')) names.push(name);
  } catch (error) {
    if (error instanceof NewerFormatError || !(error instanceof MemoryctlError || isDamage(error))) throw error;
  } finally {
    store?.close();
  }
  return names;
}

/** A newer format that the header still names is kept, so that the store is refused and not half copied. */
function rewriteHeader(file: string, format: number): void {
  withDescriptor(file, 'r+', (descriptor) => {
    const header = Buffer.alloc(HEADER_BYTES);
    fs.readSync(descriptor, header, 0, HEADER_BYTES, 0);
    const named = header.readUInt32BE(FORMAT_OFFSET);
    // With a page count of zero, SQLite uses the file's size.
    header.fill(0).write('SQLite format 3\0');
    header.writeUInt16BE(PAGE_BYTES, 16);
    header.set([2, 2, 0, 64, 32, 32], 18); // WAL, no reserved bytes, and the fixed payload fractions
    header.writeUInt32BE(4, 44); // the schema format
    header.writeUInt32BE(1, 56); // UTF-8
    header.writeUInt32BE(named > MIGRATIONS.length && named <= MAX_FORMAT ? named : format, FORMAT_OFFSET);
    fs.writeSync(descriptor, header, 0, HEADER_BYTES, 0);
  });
}

/** Finds the pages that list the tables, and makes the first page their root again. */
function rewriteSchemaRoot(file: string): void {
  withDescriptor(file, 'r+', (descriptor) => {
    const page = Buffer.alloc(PAGE_BYTES);
    const leaves: number[] = [];
    const readPage = (number: number): number =>
      fs.readSync(descriptor, page, 0, PAGE_BYTES, (number - 1) * PAGE_BYTES);
    for (let number = 2; readPage(number) === PAGE_BYTES; number++) if (isSchemaLeaf(page)) leaves.push(number);
    const last = leaves.pop();
    if (last === undefined) return writeRoot(descriptor, buildFormat1FirstPage());
    // Each cell is a page's number and a key of one byte. A scan of the whole list does not compare the keys.
    const cells = leaves.slice(0, 127);
    const cellAt = (index: number): number => PAGE_BYTES - 5 * (index + 1);
    page.fill(0);
    page[HEADER_BYTES] = INTERIOR_PAGE;
    page.writeUInt16BE(cells.length, HEADER_BYTES + 3);
    page.writeUInt16BE(cellAt(cells.length - 1), HEADER_BYTES + 5);
    page.writeUInt32BE(last, HEADER_BYTES + 8);
    for (const [index, leaf] of cells.entries()) {
      page.writeUInt16BE(cellAt(index), HEADER_BYTES + 12 + 2 * index);
      page.writeUInt32BE(leaf, cellAt(index));
      page[cellAt(index) + 4] = index + 1;
    }
    writeRoot(descriptor, page);
  });
}

/** In format 1 the whole list of tables fits the first page, and the tables start at the same pages in every store. */
function buildFormat1FirstPage(): Buffer {
  const db = connect(':memory:');
  const image = db.exec(MIGRATIONS[0] ?? '').serialize();
  db.close();
  return image;
}

function writeRoot(descriptor: number, page: Buffer): void {
  fs.writeSync(descriptor, page, HEADER_BYTES, PAGE_BYTES - HEADER_BYTES, HEADER_BYTES);
}

/**
 * Whether the page's first row is one of the schema's: after the row's size and key comes a short header whose first
 * column is a text of five or seven bytes, which says what kind of thing is defined.
 */
function isSchemaLeaf(page: Buffer): boolean {
  if (page[0] !== LEAF_PAGE || page.readUInt16BE(3) === 0) return false;
  const skipVarint = (from: number): number => ((page[from] ?? 0) < 0x80 ? from + 1 : skipVarint(from + 1));
  const row = skipVarint(skipVarint(page.readUInt16BE(8)));
  const [headerBytes = 0, firstType = 0] = page.subarray(row);
  const kind = page.toString('latin1', row + headerBytes, row + headerBytes + (firstType - 13) / 2);
  return headerBytes >= 6 && headerBytes <= 9 && ['table', 'index', 'trigger'].includes(kind);
}
