import fs from 'node:fs';
import path from 'node:path';
import { ignoreErrors } from '../core/errors.js';
import { obj, tryParse, type Json } from '../core/json.js';
import type { ThreadKey } from '../core/records.js';
import { listFolder, writeVerified } from '../io/files.js';

const MAX_AGE_MS = 30 * 86_400_000;

/**
 * The path of a marker file, which one hook writes for a later one so that it need not open the store. `awaited`: a
 * summary is not on disk yet. `told`: the notices already given for a thread. `imported`: its modification time is
 * when the thread's last import started.
 */
export function markerFilePath(home: string, kind: 'awaited' | 'told' | 'imported', { host, id }: ThreadKey): string {
  return path.join(home, 'hooks', kind, `${host}-${id}.json`);
}

export function readMarkerFile(file: string): Json {
  return obj(ignoreErrors(() => tryParse(fs.readFileSync(file, 'utf8'))));
}

/** Also removes expired marker files in the same folder. */
export function writeMarkerFile(file: string, content: object): void {
  writeVerified(file, JSON.stringify(content), () => {});
  for (const other of listMarkerFiles(path.dirname(file))) {
    const written = fs.statSync(other, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - written > MAX_AGE_MS) removeMarkerFile(other);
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
