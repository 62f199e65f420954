import type { ImportEvent } from '../../core/events.js';
import { bookmark, hasOnlyGrown, start, type Bookmark } from '../../io/json-lines.js';
import type { Cursor, Reading, Transcript } from '../host.js';
import { readLineEvents } from '../lines.js';
import { readLine } from './line.js';
import { newSession, type Session } from './session.js';

interface ClaudeCursor extends Cursor {
  mark: Bookmark;
  session: Session;
}

export function* readSession(
  { id, files: [file = ''] }: Transcript,
  cursor: Cursor | null,
): Generator<ImportEvent, Reading> {
  const saved = cursor as ClaudeCursor | null;
  const resumed = saved && hasOnlyGrown(file, saved.mark) ? saved : null;
  const session = { ...(resumed?.session ?? newSession(id)), file };
  const position = resumed ? { ...resumed.mark } : start();

  yield { type: 'thread', host: 'claude', id };
  yield* readLineEvents(file, position, (record) => readLine(session, record));
  const next: ClaudeCursor = { mark: bookmark(file, position), session };
  return { cursor: next, fromStart: !resumed };
}
