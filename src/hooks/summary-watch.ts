/** Notices a compaction in a host that has no hook for one, by searching what its transcript has gained. */
import fs from 'node:fs';
import { markerFilePath, readMarkerFile, writeMarkerFile } from '../context/marker-files.js';
import { int } from '../core/json.js';
import { readBytes } from '../io/chunks.js';
import type { Payload } from './payload.js';

/** Searching this much again takes less time than saving the position. */
const UNSAVED_BYTES = 1 << 18;
/** A hook that has not run for a long time searches only the end. */
const MAX_SEARCHED_BYTES = 1 << 24;

/** Whether the transcript has gained one of the host's `summaryMarks`, which may be only a quotation. */
export function mayHaveNewSummary(payload: Payload, home: string): boolean {
  const { summaryMarks } = payload.hooks;
  if (!summaryMarks) return false;
  const { lines, save } = readUnsearched(payload, home);
  const found = summaryMarks.some((mark) => lines.includes(mark));
  if (!found && lines.length > UNSAVED_BYTES) save();
  return found;
}

/** Called by the hook that acts on a mark. Another that saw it too may give way, as a plugin's does. */
export function markSearched(payload: Payload, home: string): void {
  readUnsearched(payload, home).save();
}

function readUnsearched({ thread, transcript = '' }: Payload, home: string): { lines: Buffer; save: () => void } {
  const size = fs.statSync(transcript, { throwIfNoEntry: false })?.size ?? 0;
  const file = markerFilePath(home, 'searched', thread);
  const saved = readMarkerFile(file);
  const offset = saved.transcript === transcript ? (int(saved.offset) ?? 0) : 0;
  const from = Math.max(offset > size ? 0 : offset, size - MAX_SEARCHED_BYTES);
  const added = from < size ? readBytes(transcript, from, size - from) : Buffer.alloc(0);
  // A line that is still being written is searched next time.
  const lines = added.subarray(0, added.lastIndexOf('\n') + 1);
  return { lines, save: () => writeMarkerFile(file, { transcript, offset: from + lines.length }) };
}
