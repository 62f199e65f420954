import fs from 'node:fs';
import { Decompress } from 'fzstd';
import { MemoryctlError, messageOf } from '../core/errors.js';

const CHUNK_BYTES = 1 << 18;
/** Compressed input is fed in small pieces, because one piece can expand a thousandfold. */
const COMPRESSED_CHUNK_BYTES = 1 << 14;
const OVERLAP_BYTES = 4096;

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'zstd';

export class CompressionError extends MemoryctlError {
  constructor(
    file: string,
    readonly reason: string,
  ) {
    super(`${file}: ${reason}.`);
  }
}

/** Tells how a file is stored from its first bytes. */
export function encodingOf(file: string): Encoding {
  const magic = readBytes(file, 0, 4).toString('hex');
  if (magic === '28b52ffd') return 'zstd';
  // Without a BOM, UTF-16 shows by the zero in each of its first two characters.
  if (/^fffe|^(?:(?!00)..00){2}/.test(magic)) return 'utf-16le';
  return /^feff|^(?:00(?!00)..){2}/.test(magic) ? 'utf-16be' : 'utf-8';
}

/** Streams a file's content as UTF-8. Only a plain UTF-8 file can be entered at an `offset`. */
export function* readChunks(file: string, offset = 0): Generator<Buffer, void> {
  const encoding = encodingOf(file);
  if (encoding === 'utf-8') return yield* rawChunks(file, offset, CHUNK_BYTES);
  if (encoding === 'zstd') return yield* decompressed(file);
  const decoder = new TextDecoder(encoding);
  for (const chunk of rawChunks(file, 0, CHUNK_BYTES)) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}

/** A file's text without its BOM, or null if it is longer than `limit` bytes. */
export function readText(file: string, limit: number): string | null {
  const chunks: Buffer[] = [];
  let total = 0;
  for (const chunk of readChunks(file)) {
    if ((total += chunk.length) > limit) return null;
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

export function readBytes(file: string, offset: number, length: number): Buffer {
  const descriptor = fs.openSync(file, 'r');
  try {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, fs.readSync(descriptor, buffer, 0, length, offset));
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Each read overlaps the last. If they disagree, the file was rewritten, and this ends rather than splice the two. */
function* rawChunks(file: string, offset: number, size: number): Generator<Buffer, void> {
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

function* decompressed(file: string): Generator<Buffer, void> {
  const ready: Buffer[] = [];
  const stream = new Decompress((data) => ready.push(Buffer.from(data)));
  const push = (chunk: Uint8Array, last: boolean): Buffer[] => {
    try {
      stream.push(chunk, last);
      return ready.splice(0);
    } catch (error) {
      throw new CompressionError(file, `the compressed data is damaged (${messageOf(error)})`);
    }
  };
  for (const chunk of rawChunks(file, 0, COMPRESSED_CHUNK_BYTES)) yield* push(chunk, false);
  yield* push(new Uint8Array(), true);
}
