import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { ignoreErrors } from '../core/errors.js';

/** A larger file is identified by its size and modification time, without being read. */
const MAX_READ_BYTES = 4 << 20;

/** Hashes a file's raw bytes and executable bit. Undefined if there is no such file. */
export function hashContent(file: string): string | undefined {
  return ignoreErrors(() => {
    const stats = fs.statSync(file);
    if (!stats.isFile()) return undefined;
    const content =
      stats.size > MAX_READ_BYTES ? `${stats.size}:${stats.mtimeMs}` : hashBlob(fs.readFileSync(file)).slice(0, 16);
    return stats.mode & 0o100 ? `${content}x` : content;
  });
}

/** Inode and change time, which change on every write but reveal no content. Undefined if there is no such file. */
export function stampFile(file: string): string | undefined {
  const stats = ignoreErrors(() => fs.statSync(file, { bigint: true }));
  return stats && `${stats.ino}:${stats.ctimeNs}`;
}

/** The object id that git gives this content. */
export function hashBlob(data: Buffer, algorithm = 'sha1'): string {
  return createHash(algorithm).update(`blob ${data.length}\0`).update(data).digest('hex');
}

/** The object id of the pointer that Git LFS commits in place of the file. */
export function hashLfsPointer(file: string, algorithm: string): string {
  const data = fs.readFileSync(file);
  const oid = createHash('sha256').update(data).digest('hex');
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${data.length}\n`;
  // An empty file, and one that was never fetched, is its own pointer.
  const isPointer = data.length === 0 || data.toString('latin1', 0, 24) === pointer.slice(0, 24);
  return hashBlob(isPointer ? data : Buffer.from(pointer), algorithm);
}
