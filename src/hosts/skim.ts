/** Reads only the two ends of a transcript, for a caller that has no time to import it. */
import fs from 'node:fs';
import type { ImportEvent } from '../core/events.js';
import type { Json } from '../core/json.js';
import { detectEncoding, readChunks } from '../io/chunks.js';
import { start } from '../io/json-lines.js';
import { readLineEvents } from './lines.js';

/** A reader's events. `gap` stands for the part of the transcript that was not read. */
export type SkimEvent = ImportEvent | { type: 'gap' };

/** Enough for the instructions that a host writes before the first request. */
const HEAD_BYTES = 96 << 10;

/** As `readLineEvents`, for the start of the file and its last `tailBytes`. A compressed file is read whole. */
export function* skimLineEvents(
  file: string,
  tailBytes: number,
  read: (record: Json, line: number) => Iterable<ImportEvent>,
): Generator<SkimEvent, void> {
  const tailStart = fs.statSync(file).size - tailBytes;
  const position = start();
  if (tailStart > HEAD_BYTES && detectEncoding(file) === 'utf-8') {
    yield* readLineEvents(file, position, read, () => position.offset >= HEAD_BYTES);
    if (position.offset < tailStart) {
      yield { type: 'gap' };
      position.offset = findNextLine(file, tailStart);
    }
  }
  yield* readLineEvents(file, position, read);
}

function findNextLine(file: string, from: number): number {
  let offset = from;
  for (const chunk of readChunks(file, from)) {
    const end = chunk.indexOf('\n');
    if (end >= 0) return offset + end + 1;
    offset += chunk.length;
  }
  return offset;
}
