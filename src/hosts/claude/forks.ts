import fs from 'node:fs';
import path from 'node:path';
import { obj, str } from '../../core/json.js';
import { readChunks } from '../../io/chunks.js';
import { headOf } from '../../io/json-lines.js';
import type { Transcript } from '../host.js';

const HEAD_LINES = 200;

/**
 * The sessions that may contain the summary with which a fork starts. Those that its records name come first. Some
 * forks name none, so the other files in its folder are then searched as text, newest first.
 */
export function* findSources(fork: Transcript, sessions: Transcript[]): Generator<Transcript, void> {
  const [file = ''] = fork.files;
  const head = headOf(file, HEAD_LINES);
  const summary = str(head.find((line) => line.type === 'user')?.uuid);
  if (summary === undefined) return;
  const named = new Set(head.flatMap((line) => [obj(line.forkedFrom).sessionId, line.requestSessionId]));
  const others = sessions.filter(({ id }) => id !== fork.id);
  const neighbours = others
    .filter(({ id, files: [other = ''] }) => !named.has(id) && path.dirname(other) === path.dirname(file))
    .map((session) => ({
      session,
      changedAt: fs.statSync(session.files[0] ?? '', { throwIfNoEntry: false })?.mtimeMs ?? 0,
    }))
    .sort((a, b) => b.changedAt - a.changedAt);
  yield* others.filter(({ id }) => named.has(id));
  for (const { session } of neighbours) if (fileIncludes(session.files[0] ?? '', `"${summary}"`)) yield session;
}

function fileIncludes(file: string, text: string): boolean {
  let tail: Buffer = Buffer.alloc(0);
  for (const chunk of readChunks(file)) {
    if (chunk.includes(text) || Buffer.concat([tail, chunk.subarray(0, text.length)]).includes(text)) return true;
    tail = chunk.subarray(-text.length);
  }
  return false;
}
