import type { ImportEvent } from '../core/events.js';
import type { Json } from '../core/json.js';
import { readJsonLines, type Position } from '../io/json-lines.js';

/** What each step of a reader yields. */
export type Events = Generator<ImportEvent, void>;

/** How many tool calls without a result a cursor keeps. */
export const MAX_OPEN_CALLS = 64;

/** Thrown by a reader for a record that parses as JSON but lacks what its type requires. */
export class MalformedRecord extends Error {}

/** Passes each record of a transcript to `read`, and yields a `skip` event for each line that cannot be used. */
export function* readLineEvents(
  file: string,
  position: Position,
  read: (record: Json, line: number) => Iterable<ImportEvent>,
  until: (record: Json) => boolean = () => false,
): Events {
  for (const each of readJsonLines(file, position)) {
    if (each.type === 'value') {
      if (until(each.value)) return;
      try {
        yield* read(each.value, each.line);
      } catch (error) {
        if (!(error instanceof MalformedRecord)) throw error;
        yield { type: 'skip', file, line: each.line, reason: error.message };
      }
    } else if (each.type === 'broken') yield { type: 'skip', file, line: each.line, reason: each.reason };
    else {
      const message = `${file}:${each.line}: the last line is unfinished; it is read when it ends`;
      yield { type: 'warning', kind: 'unfinished-line', message };
    }
  }
}

/** The records of a JSON Lines file, without its unreadable lines. */
export function* readRecords(file: string): Generator<Json, void> {
  for (const line of readJsonLines(file)) if (line.type === 'value') yield line.value;
}

/** Appends to a list that is saved in a cursor, and drops its oldest entries so that the cursor stays small. */
export function pushBounded<T>(list: T[], limit: number, ...added: T[]): void {
  list.push(...added);
  list.splice(0, Math.max(0, list.length - limit));
}

export function takeFirst<T>(list: T[], matches: (each: T) => boolean): T | undefined {
  const index = list.findIndex(matches);
  return index < 0 ? undefined : list.splice(index, 1)[0];
}
