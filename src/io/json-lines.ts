import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { errorCode } from '../core/errors.js';
import { sha256 } from '../core/ids.js';
import type { Json } from '../core/json.js';
import { CompressionError, detectEncoding, readBytes, readChunks } from './chunks.js';
import { parseLine } from './json-values.js';

export const MAX_LINE_BYTES = 64 << 20;
const CHECK_BYTES = 2048;

/** How far a file has been read: a byte offset, and the number of the line that it lies in. */
export interface Position {
  offset: number;
  line: number;
}

/** A position with a hash of the file's first bytes and of the bytes before the position, to detect a rewrite. */
export interface Bookmark extends Position {
  check: string;
}

/** `unfinished` is a last line that does not parse yet: its writer may be in the middle of it. */
export type JsonLine =
  | { type: 'value'; line: number; value: Json; notUtf8?: boolean }
  | { type: 'broken'; line: number; reason: string }
  | { type: 'unfinished'; line: number; reason: string };

export function start(): Position {
  return { offset: 0, line: 1 };
}

/** Streams the records of a JSON Lines file from `position`, which it moves past each line that it has consumed. */
export function* readJsonLines(file: string, position: Position = start()): Generator<JsonLine, void> {
  let pieces: Buffer[] = [];
  let length = 0;
  const append = (piece: Buffer): void => {
    length += piece.length;
    if (length <= MAX_LINE_BYTES) pieces.push(piece);
    else pieces = [];
  };
  try {
    for (const chunk of readChunks(file, position.offset)) {
      let from = 0;
      for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10, from)) {
        append(chunk.subarray(from, end));
        from = end + 1;
        if (length > 0) yield* parsePieces(pieces, length, position.line);
        position.offset += length + 1;
        position.line++;
        pieces = [];
        length = 0;
      }
      append(chunk.subarray(from));
    }
  } catch (error) {
    if (!(error instanceof CompressionError)) throw error;
    yield { type: 'broken', line: position.line, reason: error.reason };
    return;
  }
  const last = parsePieces(pieces, length, position.line);
  const broken = last.find((each) => each.type === 'broken');
  if (broken) {
    yield length > MAX_LINE_BYTES ? broken : { ...broken, type: 'unfinished' };
  } else {
    yield* last;
    position.offset += length;
  }
}

/** Reads a file's first records, to detect its format. Returns none for prose that merely quotes a line of JSON. */
export function readFirstRecords(file: string, lines: number): Json[] {
  const values: Json[] = [];
  let broken = 0;
  for (const each of readJsonLines(file)) {
    if (each.type === 'value') values.push(each.value);
    else broken++;
    if (values.length >= lines || broken > 20) break;
  }
  const [first] = values.length > 0 && values.length < broken ? readChunks(file) : [];
  return first && !/^[\s\0]*\{/.test(first.toString('utf8', 0, 1000)) ? [] : values;
}

export function bookmark(file: string, position: Position): Bookmark {
  return { offset: position.offset, line: position.line, check: hashEnds(file, position.offset) };
}

/** Whether the file has only grown since the bookmark was made. */
export function hasOnlyGrown(file: string, mark: Bookmark): boolean {
  return (
    detectEncoding(file) === 'utf-8' &&
    fs.statSync(file).size > mark.offset &&
    hashEnds(file, mark.offset) === mark.check
  );
}

/** Returns a function that tells whether any of the files has changed since this call, other than by appending. */
export function watchForRewrite(files: string[]): () => boolean {
  const marks = files.map((file) => {
    const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    return { file, size, check: hashEnds(file, size) };
  });
  return () => marks.some(({ file, size, check }) => hashEnds(file, size) !== check);
}

function hashEnds(file: string, offset: number): string {
  const length = Math.min(offset, CHECK_BYTES);
  try {
    return sha256(Buffer.concat([readBytes(file, 0, length), readBytes(file, offset - length, length)])).slice(0, 16);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return 'gone';
    throw error;
  }
}

function parsePieces(pieces: Buffer[], length: number, line: number): JsonLine[] {
  if (length > MAX_LINE_BYTES) return [{ type: 'broken', line, reason: 'the line is longer than the limit of 64 MiB' }];
  const bytes = pieces.length === 1 && pieces[0] ? pieces[0] : Buffer.concat(pieces);
  const text = bytes.toString();
  if (length < 3 && !text.trim()) return [];
  const { values, problem } = parseLine(text);
  const notUtf8 = (!problem && text.includes('\uFFFD') && !isUtf8(bytes)) || undefined;
  const lines = values.map((value): JsonLine => ({ type: 'value', line, value, notUtf8 }));
  return problem ? [{ type: 'broken', line, reason: problem }, ...lines] : lines;
}
