/**
 * A copy on disk of a run's output so far, which outlasts a SIGKILL. A journal is a folder with:
 *
 *     run.json   the header: what was known of the run when it started
 *     lock       locked for as long as the run lives
 *     N.raw      part N of the output as it came, until it is compressed
 *     N.z        part N, compressed
 */
import fs from 'node:fs';
import path from 'node:path';
import { inflateRawSync } from 'node:zlib';
import { ignoreErrors } from '../core/errors.js';
import { withDescriptor } from '../io/files.js';
import { PART_BYTES } from '../store/blobs.js';
import { isLocked, takeLock } from '../store/file-lock.js';

const HEADER = 'run.json';
const LOCK = 'lock';
/** Opening a journal takes a moment. One that has no header after this long will never get one. */
const OPENING_TIMEOUT_MS = 600_000;

export class Journal {
  #lock?: ReturnType<typeof takeLock>;
  #raw?: number;
  #part = 0;
  #closed = false;

  /** `folder` is new and empty. A journal that cannot be written removes itself, and the run goes on without one. */
  constructor(
    private readonly folder: string,
    header: unknown,
  ) {
    this.#attempt(() => {
      this.#lock = takeLock(path.join(folder, LOCK));
      fs.writeFileSync(path.join(folder, 'draft'), JSON.stringify(header), { mode: 0o600 });
      fs.renameSync(path.join(folder, 'draft'), path.join(folder, HEADER));
    });
  }

  append(bytes: Buffer): void {
    this.#attempt(() => {
      this.#raw ??= fs.openSync(path.join(this.folder, `${this.#part}.raw`), 'wx', 0o600);
      fs.writeFileSync(this.#raw, bytes);
    });
  }

  /** Starts the next part. Returns a function that replaces the finished part with its compressed form. */
  endPart(): (compressed: Buffer) => void {
    const base = path.join(this.folder, String(this.#part++));
    this.#closeRaw();
    return (compressed) =>
      this.#attempt(() => {
        fs.writeFileSync(`${base}.z`, compressed, { mode: 0o600 });
        fs.unlinkSync(`${base}.raw`);
      });
  }

  remove(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#closeRaw();
    // A later command removes whatever is left. The header goes before the lock, or the run would look killed.
    ignoreErrors(() => {
      fs.rmSync(path.join(this.folder, HEADER), { force: true });
      this.#lock?.close();
      removeJournal(this.folder);
    });
  }

  #closeRaw(): void {
    if (this.#raw !== undefined) fs.closeSync(this.#raw);
    this.#raw = undefined;
  }

  #attempt(write: () => void): void {
    try {
      if (!this.#closed) write();
    } catch {
      this.remove();
    }
  }
}

/** The header of a journal whose run has died. Undefined while it lives, and for a journal that has none. */
export function readAbandonedHeader(folder: string): unknown {
  if (!hasHeader(folder) || isLocked(path.join(folder, LOCK))) return undefined;
  return JSON.parse(readWithoutLinks(path.join(folder, HEADER)).toString());
}

export function hasHeader(folder: string): boolean {
  return fs.existsSync(path.join(folder, HEADER));
}

/** Whether this is what remains of a journal whose run was killed while it opened or removed it. */
export function isRemnant(folder: string): boolean {
  return !hasHeader(folder) && Date.now() - fs.statSync(folder).mtimeMs > OPENING_TIMEOUT_MS;
}

export function* readJournal(folder: string): Generator<Buffer, void> {
  for (let part = 0; ; part++) {
    const base = path.join(folder, String(part));
    // Where both are there, the compressed one may be unfinished.
    if (fs.existsSync(`${base}.raw`)) yield readWithoutLinks(`${base}.raw`);
    else if (fs.existsSync(`${base}.z`))
      yield inflateRawSync(readWithoutLinks(`${base}.z`), { maxOutputLength: PART_BYTES });
    else return;
  }
}

export function removeJournal(folder: string): void {
  fs.rmSync(path.join(folder, HEADER), { force: true });
  fs.rmSync(folder, { recursive: true, force: true });
}

/** Refuses links: a sandboxed command can write a journal, and could link to a file that it may not read. */
function readWithoutLinks(file: string): Buffer {
  const flags = fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK;
  return withDescriptor(file, flags, (descriptor) => fs.readFileSync(descriptor));
}
