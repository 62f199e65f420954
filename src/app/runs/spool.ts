import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../core/errors.js';
import { recordId } from '../../core/ids.js';
import { readBytes } from '../../io/chunks.js';
import { entriesOf, makeFolder, tempOf, writeVerified } from '../../io/files.js';
import type { PackedBlob } from '../../store/blobs.js';
import { allowWrites, type Context } from '../context.js';
import { saveRun, type SavedRun } from './saved.js';

/**
 * Codex's workspace-write sandbox closes the store but not the temporary folder. A run there waits in a private spool,
 * which commands inside the sandbox read too, until a command outside moves it into the store.
 */
interface Spooled {
  version: 1;
  run: SavedRun;
  sha256: string;
  bytes: number;
  parts: number[];
}

const PREFIX = 'memoryctl-spool-';
const LISTED_FOLDER_BYTES = 16 << 10;

export function spoolRun(context: Context, run: SavedRun, output: PackedBlob): void {
  const folder = spoolFolder(context);
  makeFolder(folder);
  if (!isPrivate(folder)) throw new Error(`${folder} is not private to this user`);
  const base = path.join(folder, `${run.record.at}-${run.record.id}`);
  const parts: number[] = [];
  try {
    fs.writeFileSync(`${base}.parts`, '', { mode: 0o600 });
    for (const part of output.parts) {
      fs.appendFileSync(`${base}.parts`, part);
      parts.push(part.length);
    }
    const spooled: Spooled = { version: 1, run, sha256: output.sha256.toString('hex'), bytes: output.bytes, parts };
    writeVerified(`${base}.json`, JSON.stringify(spooled), () => {});
  } catch (error) {
    fs.rmSync(`${base}.parts`, { force: true });
    throw error;
  }
}

export function collectSpool(context: Context): void {
  if (!mayHaveSpool(context)) return;
  const folder = spoolFolder(context);
  const names = isPrivate(folder) ? entriesOf(folder).flatMap(({ name }) => (name.endsWith('.json') ? name : [])) : [];
  if (names.length === 0 || !allowWrites(context)) return;
  for (const name of names.sort()) {
    const [file, partsFile] = [path.join(folder, name), path.join(folder, name.replace(/json$/, 'parts'))];
    try {
      const { run, sha256, bytes, parts } = JSON.parse(fs.readFileSync(file, 'utf8')) as Spooled;
      saveRun(context.store, run, { sha256: Buffer.from(sha256, 'hex'), bytes, parts: partsIn(partsFile, parts) });
      if (context.store.durable) for (const each of [file, partsFile]) fs.rmSync(each, { force: true });
    } catch (error) {
      // Gone means that another process has just collected it.
      if (fs.existsSync(file)) context.warn(`Cannot take in the run that waits in ${file}: ${messageOf(error)}`);
    }
  }
}

function* partsIn(file: string, lengths: number[]): Generator<Buffer, void> {
  let offset = 0;
  for (const length of lengths) {
    yield readBytes(file, offset, length);
    offset += length;
  }
}

/** Listing a small folder is quicker than loading Node's crypto, which the spool's name takes. */
function mayHaveSpool({ env }: Context): boolean {
  try {
    const temp = tempOf(env);
    return fs.statSync(temp).size > LISTED_FOLDER_BYTES || fs.readdirSync(temp).some((name) => name.startsWith(PREFIX));
  } catch {
    return true;
  }
}

function spoolFolder({ env, home }: Context): string {
  return path.join(tempOf(env), `${PREFIX}${recordId(home, process.getuid?.() ?? 0).slice(0, 12)}`);
}

/** The temporary folder is shared, and anyone could have made this name first. */
function isPrivate(folder: string): boolean {
  const stats = fs.existsSync(folder) ? fs.lstatSync(folder) : undefined;
  return stats !== undefined && stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0;
}
