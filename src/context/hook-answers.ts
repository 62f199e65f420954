/** What hooks record of their answers, for `stats` and `doctor`. They use files, so that none waits for the store. */
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { ignoreErrors } from '../core/errors.js';
import { int, str } from '../core/json.js';
import type { ThreadKey } from '../core/records.js';
import { makeFolder } from '../io/files.js';
import { logHookFault } from './hook-log.js';
import { listMarkerFiles, readMarkerFile, removeMarkerFile } from './marker-files.js';

/** Text that a hook added to a thread's context. `kind` is the hook's name for it. */
export interface GivenNotice extends ThreadKey {
  at: number;
  kind: string;
  bytes: number;
}

/** Twice the time that `setup` has hosts allow a hook. */
const ABANDONED_MS = 60_000;

/** Notes that a hook is at work. A hook that its host kills cannot report that, but it leaves this note behind. */
export function beginAnswer(home: string, host: string): { end(): void } {
  const file = writeNew(path.join(home, 'hooks', 'answering'), { host, at: Date.now() });
  return { end: () => void removeMarkerFile(file) };
}

/** Adds a fault to the hook log for each hook that was killed at work. */
export function logUnanswered(home: string): void {
  for (const file of listMarkerFiles(path.join(home, 'hooks', 'answering'))) {
    const { host, at } = readMarkerFile(file);
    const began = int(at) ?? Date.now();
    if (Date.now() - began < ABANDONED_MS || !removeMarkerFile(file)) continue;
    const reason = 'it was ended before it answered. If it ran out of time, import first: memoryctl threads --all';
    logHookFault(home, str(host) ?? '', reason, began);
  }
}

export function noteGiven(home: string, given: GivenNotice): void {
  writeNew(path.join(home, 'hooks', 'given'), given);
}

/** The notices that are not in the store yet, by their files. */
export function listGiven(home: string): Map<string, GivenNotice> {
  const notices = new Map<string, GivenNotice>();
  for (const file of listMarkerFiles(path.join(home, 'hooks', 'given'))) {
    const json = readMarkerFile(file);
    const [host, id, kind, at, bytes] = [str(json.host), str(json.id), str(json.kind), int(json.at), int(json.bytes)];
    if (host && id && kind && at && bytes) notices.set(file, { host, id, kind, at, bytes });
  }
  return notices;
}

/** Not flushed, and errors are ignored: the answer matters more than the record of it. */
function writeNew(folder: string, content: object): string {
  const file = path.join(folder, `${randomUUID()}.json`);
  ignoreErrors(() => {
    makeFolder(folder);
    fs.writeFileSync(file, JSON.stringify(content), { mode: 0o600, flag: 'wx' });
  });
  return file;
}
