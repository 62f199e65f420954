import fs from 'node:fs';
import path from 'node:path';
import { allowWrites, type Context } from '../context/context.js';
import { errorMessage, ignoreErrors } from '../core/errors.js';
import { recordId } from '../core/ids.js';
import { hasPersistentTemp, listSandboxTemps } from '../hosts/runtimes.js';
import { readBytes } from '../io/chunks.js';
import { makeFolder, tempFolder, writeVerified } from '../io/files.js';
import type { PackedBlob } from '../store/blobs.js';
import { Journal } from './journal.js';
import { collectKilledRun, JOURNAL_PREFIX, type JournalHeader } from './killed.js';
import { saveRun, type SavedRun } from './save-run.js';

/**
 * The sandboxes of Codex and Claude Code block writes to the store, but not to the temporary folder. So a run there is
 * saved in a private spool folder. Commands inside the sandbox read it, and one outside moves it into the store.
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
  const base = path.join(makeSpool(context), `${run.record.at}-${run.record.id}`);
  const parts: number[] = [];
  try {
    fs.writeFileSync(`${base}.parts`, '', { mode: 0o600 });
    for (const part of output.parts) {
      fs.appendFileSync(`${base}.parts`, part);
      parts.push(part.length);
    }
    const spooled: Spooled = { version: 1, run, sha256: output.sha256.toString('hex'), bytes: output.bytes, parts };
    writeVerified(`${base}.json`, JSON.stringify(spooled));
  } catch (error) {
    fs.rmSync(`${base}.parts`, { force: true });
    throw error;
  }
}

/** Starts the journal of a run, in the store's folder or else in the spool. Undefined if neither can be written. */
export function openJournal(context: Context, header: JournalHeader): Journal | undefined {
  const places = [() => context.home, ...(hasPersistentTemp(context.env) ? [() => makeSpool(context)] : [])];
  for (const place of places) {
    try {
      const folder = path.join(place(), `${JOURNAL_PREFIX}${header.record.id}`);
      makeFolder(folder);
      return new Journal(folder, header);
    } catch {
      // The run continues without a journal.
    }
  }
  return undefined;
}

/** Stores the runs that wait outside the store: those from a sandbox, and those that were killed. */
export function collectSpool(context: Context): void {
  const spools = listSandboxTemps(context.env)
    .filter(mayHaveSpool)
    .map((temp) => spoolFolder(context, temp))
    .filter(isPrivate);
  for (const spool of spools) collectFinished(context, spool);
  for (const folder of [...spools, context.home]) {
    const journals = listNames(folder).filter((name) => name.startsWith(JOURNAL_PREFIX));
    for (const name of journals) collectKilledRun(context, path.join(folder, name));
  }
}

function collectFinished(context: Context, folder: string): void {
  const names = listNames(folder).filter((name) => name.endsWith('.json'));
  if (names.length === 0 || !allowWrites(context)) return;
  for (const name of names.sort()) {
    const [file, partsFile] = [path.join(folder, name), path.join(folder, name.replace(/json$/, 'parts'))];
    try {
      if (![file, partsFile].every((each) => fs.lstatSync(each).isFile())) throw new Error('it is not a plain file');
      const { run, sha256, bytes, parts } = JSON.parse(fs.readFileSync(file, 'utf8')) as Spooled;
      saveRun(context.store, run, { sha256: Buffer.from(sha256, 'hex'), bytes, parts: readParts(partsFile, parts) });
      if (context.store.durable) for (const each of [file, partsFile]) fs.rmSync(each, { force: true });
    } catch (error) {
      // If the file is gone, another process has just collected it.
      if (fs.existsSync(file)) context.warn(`Cannot save the spooled run in ${file}: ${errorMessage(error)}`);
    }
  }
}

function* readParts(file: string, lengths: number[]): Generator<Buffer, void> {
  let offset = 0;
  for (const length of lengths) {
    yield readBytes(file, offset, length);
    offset += length;
  }
}

/** Listing a small folder is quicker than loading Node's crypto, which the spool's name takes. */
function mayHaveSpool(temp: string): boolean {
  if (!fs.existsSync(temp)) return false;
  return fs.statSync(temp).size > LISTED_FOLDER_BYTES || listNames(temp).some((name) => name.startsWith(PREFIX));
}

/** None for a folder that is missing, or is another user's. */
function listNames(folder: string): string[] {
  return ignoreErrors(() => fs.readdirSync(folder)) ?? [];
}

function makeSpool(context: Context): string {
  const folder = spoolFolder(context, tempFolder(context.env));
  makeFolder(folder);
  if (!isPrivate(folder)) throw new Error(`${folder} is not private to this user`);
  return folder;
}

function spoolFolder({ home }: Context, temp: string): string {
  return path.join(temp, `${PREFIX}${recordId(home, process.getuid?.() ?? 0).slice(0, 12)}`);
}

/** The temporary folder is shared, and anyone could have made this name first. */
function isPrivate(folder: string): boolean {
  const stats = fs.existsSync(folder) ? fs.lstatSync(folder) : undefined;
  if (!stats?.isDirectory()) return false;
  // On Windows each user has a temporary folder of their own, and Node shows neither owners nor rights.
  return process.platform === 'win32' || (stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0);
}
