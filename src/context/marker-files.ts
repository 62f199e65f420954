import fs from 'node:fs';
import path from 'node:path';
import { obj, tryParse, type Json } from '../core/json.js';
import type { ThreadKey } from '../core/records.js';
import { entriesOf, writeVerified } from '../io/files.js';

const KEPT_MS = 30 * 86_400_000;

/**
 * What one hook leaves for a later one: a small file, so that a hook with nothing to do need not open the store.
 * `awaited` is a summary that is not on the disk yet, `told` is what has been said of a thread, and the
 * time of `imported` is when an import of the thread was last started.
 */
export function slipOf(home: string, kind: 'awaited' | 'told' | 'imported', { host, id }: ThreadKey): string {
  return path.join(home, 'hooks', kind, `${host}-${id}.json`);
}

export function readSlip(file: string): Json {
  try {
    return obj(tryParse(fs.readFileSync(file, 'utf8')));
  } catch {
    return {};
  }
}

/** Also removes the slips beside it that nobody came back for. */
export function writeSlip(file: string, content: object): void {
  writeVerified(file, JSON.stringify(content), () => {});
  for (const other of slipsIn(path.dirname(file))) {
    const written = fs.statSync(other, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - written > KEPT_MS) takeSlip(other);
  }
}

/** Removes a slip. Of hooks that run at once, only one gets true. */
export function takeSlip(file: string): boolean {
  try {
    fs.unlinkSync(file);
    return true;
  } catch {
    return false;
  }
}

export function slipsIn(folder: string): string[] {
  const entries = entriesOf(folder).filter(({ name }) => name.endsWith('.json'));
  // A sandboxed agent may write in the store, and could make this a link to someone else's files.
  return entries.length > 0 &&
    fs.realpathSync(folder).endsWith(folder.slice(folder.lastIndexOf(`${path.sep}hooks${path.sep}`)))
    ? entries.map(({ name }) => path.join(folder, name))
    : [];
}
