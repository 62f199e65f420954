import fs from 'node:fs';
import { MemoryctlError } from '../core/errors.js';
import { withDescriptor } from './files.js';
import { readBom, type TextEncoding } from './text.js';
import { decompress, ZSTD_PIECE_BYTES, ZstdError } from './zstd.js';

const CHUNK_BYTES = 1 << 18;
const OVERLAP_BYTES = 4096;

export type Encoding = TextEncoding | 'zstd';

export class CompressionError extends MemoryctlError {
  constructor(
    file: string,
    readonly reason: string,
  ) {
    super(`${file}: ${reason}.`);
  }
}

/** Detects a file's encoding or compression from its first bytes. */
export function detectEncoding(file: string): Encoding {
  const magic = readBytes(file, 0, 4);
  return magic.toString('hex') === '28b52ffd' ? 'zstd' : readBom(magic);
}

/** Streams a file's content as UTF-8. `offset` applies only to an uncompressed UTF-8 file. */
export function* readChunks(file: string, offset = 0): Generator<Buffer, void> {
  const encoding = detectEncoding(file);
  if (encoding === 'utf-8') return yield* readRawChunks(file, offset, CHUNK_BYTES);
  if (encoding === 'zstd') return yield* readZstdChunks(file);
  const decoder = new TextDecoder(encoding);
  for (const chunk of readRawChunks(file, 0, CHUNK_BYTES)) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}

/** A file's text without its BOM, or null if it is longer than `limit` bytes. */
export function readText(file: string, limit: number): string | null {
  const chunks: Buffer[] = [];
  let total = 0;
  for (const chunk of readChunks(file)) {
    total += chunk.length;
    if (total > limit) return null;
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

export function readBytes(file: string, offset: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  const count = withDescriptor(file, 'r', (descriptor) => fs.readSync(descriptor, buffer, 0, length, offset));
  return buffer.subarray(0, count);
}

/** Each read overlaps the previous one. If the overlap differs, the file was rewritten, and reading stops. */
function* readRawChunks(file: string, offset: number, size: number): Generator<Buffer, void> {
  const descriptor = fs.openSync(file, 'r');
  try {
    for (let position = offset, overlap = Buffer.alloc(0); ;) {
      const buffer = Buffer.allocUnsafe(overlap.length + size);
      const length = fs.readSync(descriptor, buffer, 0, buffer.length, position - overlap.length);
      if (length <= overlap.length || !overlap.equals(buffer.subarray(0, overlap.length))) return;
      const chunk = buffer.subarray(overlap.length, length);
      position += chunk.length;
      overlap = buffer.subarray(Math.max(0, length - OVERLAP_BYTES), length);
      yield chunk;
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

function* readZstdChunks(file: string): Generator<Buffer, void> {
  try {
    yield* decompress(readRawChunks(file, 0, ZSTD_PIECE_BYTES));
  } catch (error) {
    throw error instanceof ZstdError ? new CompressionError(file, error.message) : error;
  }
}
