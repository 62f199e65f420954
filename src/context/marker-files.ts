import fs from 'node:fs';
import path from 'node:path';
import { errorCode, ignoreErrors } from '../core/errors.js';
import { obj, tryParse, type Json } from '../core/json.js';
import type { ThreadKey } from '../core/records.js';
import { listFolder, makeFolder, writeVerified } from '../io/files.js';

const MAX_AGE_MS = 30 * 86_400_000;

type MarkerKind =
  /** A summary is not on disk yet. */
  | 'awaited'
  /** The notices already given for a thread. */
  | 'told'
  /** Its modification time is when the thread's last import started. */
  | 'imported'
  /** How far a transcript has been searched for a summary. */
  | 'searched'
  /** The brief for a summary that was found in that way has been given. */
  | 'briefed'
  /** Injections wait for the thread's next hook. */
  | 'queued'
  /** What `inject` has sent to a Codex thread. */
  | 'sent';

/** The path of a marker file, which one hook writes for a later one so that it need not open the store. */
export function markerFilePath(home: string, kind: MarkerKind, { host, id }: ThreadKey): string {
  return path.join(home, 'hooks', kind, `${host}-${id}.json`);
}

export function readMarkerFile(file: string): Json {
  return obj(ignoreErrors(() => tryParse(fs.readFileSync(file, 'utf8'))));
}

/** Also removes expired marker files in the same folder. */
export function writeMarkerFile(file: string, content: object): void {
  writeVerified(file, JSON.stringify(content), () => {});
  removeExpired(path.dirname(file));
}

/** Creates an empty marker file unless it exists. If several hooks try at once, only one gets true. */
export function claimMarkerFile(file: string): boolean {
  makeFolder(path.dirname(file));
  try {
    fs.writeFileSync(file, '', { mode: 0o600, flag: 'wx' });
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  }
  removeExpired(path.dirname(file));
  return true;
}

function removeExpired(folder: string): void {
  for (const file of listMarkerFiles(folder)) {
    const written = fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - written > MAX_AGE_MS) removeMarkerFile(file);
  }
}

/** Removes a marker file. If several hooks try at once, only one gets true. */
export function removeMarkerFile(file: string): boolean {
  try {
    fs.unlinkSync(file);
    return true;
  } catch {
    return false;
  }
}

export function listMarkerFiles(folder: string): string[] {
  const entries = listFolder(folder).filter(({ name }) => name.endsWith('.json'));
  // A sandboxed agent may write in the store, and could make this a link to someone else's files.
  return entries.length > 0 &&
    fs.realpathSync(folder).endsWith(folder.slice(folder.lastIndexOf(`${path.sep}hooks${path.sep}`)))
    ? entries.map(({ name }) => path.join(folder, name))
    : [];
}
