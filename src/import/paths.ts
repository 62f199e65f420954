import fs from 'node:fs';
import path from 'node:path';
import { MemoryctlError, errorMessage, findNearest } from '../core/errors.js';
import type { ImportEvent } from '../core/events.js';
import { openFile, type OpenedFile } from '../formats/index.js';
import type { FileOptions } from '../formats/options.js';
import { isFileError, type Host, type Transcript } from '../hosts/host.js';
import { HOSTS } from '../hosts/index.js';
import { listFolder, listFilesBelow } from '../io/files.js';
import { readFirstRecords } from '../io/json-lines.js';
import { isDatabase, openSnapshot } from '../store/snapshot.js';
import type { ImportResult } from './types.js';

/** What the paths that a user named turn out to hold. */
export interface Inputs {
  transcripts: Transcript[];
  files: Iterable<ImportEvent>[];
  backups: { file: string; name: string }[];
}

type Opened = { file: string; host: Host } | ({ host?: undefined } & OpenedFile);

const HEAD_RECORDS = 10;
const DATA_FILE = /\.(?:jsonl|ndjson|json)(?:\.zst|\.gz)?$/i;
const DATABASE_FILE = /\.db$/i;
const IGNORED_FILE = /(?:\.meta|custom-title|auth|credentials)\.json$/;
const TEXT_FILE = /\.(?:md|markdown|txt)$/i;

/** Looks at every path before anything is imported, so that a mistake in one costs nothing. */
export function inspectPaths(
  paths: { file: string; name: string }[],
  options: Omit<FileOptions, 'name'>,
  result: ImportResult,
): Inputs {
  const transcripts: Transcript[] = [];
  const opened: Opened[] = [];
  const backups: Inputs['backups'] = [];
  const skip = (file: string, error: unknown): void => report(result, file, error);
  for (const { file, name } of paths) {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    if (!stats) throw missingFileError(file, name);
    if (!stats.isFile() && !stats.isDirectory()) throw new MemoryctlError(`${name} is a device, not a file.`);
    // A host's home is read only through `discover`, so that its settings and credentials are never opened.
    const skipped = result.skipped.length;
    const discovered = stats.isDirectory() ? HOSTS.flatMap((host) => host.discover(file, undefined, skip)) : [];
    if (discovered.length > 0 || result.skipped.length > skipped) transcripts.push(...discovered);
    else if (stats.isDirectory()) opened.push(...openFolder(file, options, result));
    else if (isStoreFile(file, name)) backups.push({ file, name });
    else opened.push(open(file, { ...options, name }));
  }
  for (const host of HOSTS) {
    const files = opened.flatMap((each) => (each.host === host ? each.file : []));
    transcripts.push(...host.group(files, skip));
  }
  return { transcripts, backups, files: opened.flatMap((each) => (each.host ? [] : [each.events])) };
}

/** A database that no host owns must be a backup, or another store. */
function isStoreFile(file: string, name: string): boolean {
  if (!isDatabase(file) || findOwningHost(file)) return false;
  openSnapshot(file, name).close();
  return true;
}

function findOwningHost(file: string): Host | undefined {
  return HOSTS.find((each) => each.recognizesFile?.(file));
}

function open(file: string, options: FileOptions): Opened {
  const owner = findOwningHost(file);
  const head = owner ? [] : readFirstRecords(file, HEAD_RECORDS);
  const host = owner ?? HOSTS.find((each) => each.recognizes(head));
  return host ? { file, host } : openFile(file, head, options);
}

/** In a folder that holds transcripts or records, text files are notes about something else, not summaries. */
function openFolder(folder: string, options: Omit<FileOptions, 'name'>, result: ImportResult): Opened[] {
  const byName = (a: string, b: string): number => a.localeCompare(b, 'en', { numeric: true });
  const isWanted = (name: string): boolean => name !== 'node_modules' && !name.startsWith('.');
  const files = listFilesBelow(folder, Infinity, isWanted, (below, error) => report(result, below, error)).sort(byName);
  const openAll = (some: string[]): Opened[] =>
    some.flatMap((file) => {
      try {
        if (DATABASE_FILE.test(file) && !(isDatabase(file) && findOwningHost(file))) return [];
        return fs.statSync(file).size > 0 ? open(file, { ...options, name: file }) : [];
      } catch (error) {
        if (!(error instanceof MemoryctlError) && !isFileError(error)) throw error;
        report(result, file, error);
        return [];
      }
    });
  const candidates = files.filter((file) => DATA_FILE.test(file) || DATABASE_FILE.test(file));
  const data = openAll(candidates.filter((file) => !IGNORED_FILE.test(file)));
  const isProject = fs.existsSync(path.join(folder, '.git'));
  const summaries = files.filter((file) => TEXT_FILE.test(file) && path.dirname(file) === folder);
  const all =
    isProject || data.some((each) => each.host || each.isPlainRecords) ? data : [...data, ...openAll(summaries)];
  if (all.length > 0) return all;
  throw new MemoryctlError(`${folder} holds nothing that memoryctl can import. Name a file to see why it is not read.`);
}

function report(result: ImportResult, file: string, error: unknown): void {
  const problem = error instanceof MemoryctlError ? error.problem : errorMessage(error);
  result.skipped.push({ file, line: 0, reason: problem.replace(`${file}: `, '') });
}

function missingFileError(file: string, name: string): MemoryctlError {
  const siblings = listFolder(path.dirname(file)).map((entry) => entry.name);
  const close = findNearest(path.basename(file), siblings, (sibling) => [sibling]);
  return new MemoryctlError(
    `${name}: no such file or folder.${close.length > 0 ? ` Nearest: ${close.join(', ')}.` : ''}`,
  );
}
