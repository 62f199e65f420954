import type { ImportEvent } from '../../core/events.js';
import { bookmark, hasOnlyGrown, start, type Bookmark } from '../../io/json-lines.js';
import type { Cursor, ReadResult, Transcript } from '../host.js';
import { readLineEvents, readRecords } from '../lines.js';
import { skimLineEvents, type SkimEvent } from '../skim.js';
import { readEvent } from './event.js';
import { readTitle } from './files.js';
import { identify, newSession, type Session } from './session.js';

interface CopilotCursor extends Cursor {
  file: string;
  mark: Bookmark;
  session: Session;
}

/** Copilot CLI appends to its transcript, except that a rewind cuts the file short and leaves no trace of that. */
export function* readSession(
  { id, files: [file = ''] }: Transcript,
  cursor: Cursor | null,
): Generator<ImportEvent, ReadResult> {
  const saved = cursor?.file === file ? (cursor as CopilotCursor) : undefined;
  const resumed = saved && hasOnlyGrown(file, saved.mark) ? saved : undefined;
  const rewound = saved && !resumed ? findRewoundPrompt(saved.session, file) : undefined;
  const session = resumed?.session ?? newSession(id);
  const position = resumed ? { ...resumed.mark } : start();

  yield { type: 'thread', host: 'copilot', id, title: readTitle(file) };
  if (rewound) yield { type: 'undo', from: rewound };
  yield* readLineEvents(file, position, (event) => readEvent(session, event, file));
  const next: CopilotCursor = { file, mark: bookmark(file, position), session };
  // After a rewind, the records that are stored keep their places, and the new ones follow the undone.
  return { cursor: next, fromStart: !resumed && !rewound };
}

export function* skimSession({ id, files: [file = ''] }: Transcript, tailBytes: number): Generator<SkimEvent, void> {
  const session = newSession(id);
  yield { type: 'thread', host: 'copilot', id, title: readTitle(file) };
  yield* skimLineEvents(file, tailBytes, (event) => readEvent(session, event, file));
}

/** The prompt at which the file was cut: the one after the last that it still has. */
function findRewoundPrompt(earlier: Session, file: string): string | undefined {
  const present = new Set<string>();
  for (const event of readRecords(file)) if (event.type === 'user.message') present.add(identify(earlier, event).id);
  return earlier.prompts[earlier.prompts.findLastIndex((prompt) => present.has(prompt)) + 1];
}
