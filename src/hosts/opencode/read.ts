import type { ImportEvent } from '../../core/events.js';
import { recordId } from '../../core/ids.js';
import { str } from '../../core/json.js';
import type { Cursor, ReadResult, Transcript } from '../host.js';
import { goalNote } from '../notes.js';
import { explainError, openReadOnly } from './connection.js';
import { readStoredSession } from './database.js';
import { isExport, openExport } from './export.js';
import { MessageReader } from './messages.js';
import type { Session } from './session.js';

const KNOWN_VERSION = /^(?:[012]\.|local$)/;
const UNTITLED = /^(?:New|Child) session - \d{4}-/;

interface OpenCodeCursor extends Cursor {
  /** The database's path. Exports neither use nor leave a cursor, since one may be older than what was read. */
  file?: string;
  /** Each live user message, and the first record from there on. */
  turns: { id: string; record?: string }[];
  /** The last reply. It may not have been finished, and all before it was. */
  reply?: string;
  /** The first message that began something which has not ended, such as a command in the background. */
  unfinished?: string;
  reverted: boolean;
  /** The time of the last message. */
  newest?: number;
}

export function* readSession(transcript: Transcript, cursor: Cursor | null): Generator<ImportEvent, ReadResult> {
  const { id, stamp } = transcript;
  const [file = ''] = transcript.files;
  const exported = stamp === undefined && isExport(file);
  const db = exported ? undefined : openReadOnly(file);
  try {
    db?.exec('BEGIN');
    const session = db ? readStoredSession(db, id) : openExport(file);
    const { cwd, title, parent } = session;
    yield { type: 'thread', host: 'opencode', id, cwd, parent, title: UNTITLED.test(title ?? '') ? undefined : title };
    const message = findWarning(session, `${file}: session ${id}`);
    if (message) yield { type: 'warning', message };
    const saved = !exported && cursor?.file === file ? (cursor as OpenCodeCursor) : undefined;
    const reading = yield* readMessages(session, transcript, saved);
    if (session.endedGoal) {
      const { objective, status, since, at } = session.endedGoal;
      yield goalNote({ id: recordId(since, 'opencode', 'goal', status), at }, objective, status);
    }
    return { ...reading, cursor: exported ? {} : { ...reading.cursor, file } };
  } catch (error) {
    throw explainError(error, file, db);
  } finally {
    db?.close();
  }
}

function* readMessages(
  session: Session,
  { id: thread, files: [file = ''] }: Transcript,
  saved: OpenCodeCursor | undefined,
): Generator<ImportEvent, ReadResult> {
  const { outline, revert } = session;
  const indexes = new Map(outline.map(({ id }, index) => [id, index]));
  const indexOf = (id: string | undefined): number => indexes.get(id ?? '') ?? Infinity;
  const undoneFrom = indexOf(str(revert.messageID));
  const reverted = undoneFrom < Infinity;

  // OpenCode deletes the rows of undone turns, so only the cursor still lists them.
  const deleted = saved?.turns.some(({ id }) => !indexes.has(id));
  // The rows are deleted when the next prompt is sent. If there is no newer message, this is an older copy of the
  // database.
  const isOlder = deleted && !reverted && (outline.at(-1)?.created ?? 0) <= (saved?.newest ?? 0);
  if (saved && isOlder) return { cursor: saved, fromStart: false };
  const resumed = deleted || (!reverted && !saved?.reverted) ? saved : undefined;
  const turns = resumed?.turns ?? [];
  const gone = deleted ? turns.splice(turns.findIndex(({ id }) => indexOf(id) >= undoneFrom)) : [];
  const firstGone = gone.find(({ record }) => record)?.record;
  if (firstGone) yield { type: 'undo', from: firstGone };

  const known = new Set(turns.map(({ id }) => id));
  let start = deleted || !indexes.has(resumed?.reply ?? '') ? indexOf(turns.at(-1)?.id) : indexOf(resumed?.reply);
  if (start === Infinity || !resumed?.reply) start = 0;
  start = Math.min(start, indexOf(resumed?.unfinished));
  // Start at the prompt before the reply, and at the first message with that timestamp, since ids count equal records
  // per timestamp.
  if (known.has(outline[start - 1]?.id ?? '')) start--;
  while (start > 0 && outline[start - 1]?.created === outline[start]?.created) start--;

  const firstRecordAt = (id: string): string | undefined =>
    indexes.has(id) ? turns.findLast((turn) => indexOf(turn.id) <= indexOf(id))?.record : undefined;
  const reader = new MessageReader(thread, session, firstRecordAt);
  let reply: string | undefined;
  for (const message of session.messagesFrom(start)) {
    for (const reason of message.broken) yield { type: 'skip', file, line: 0, reason };
    const index = indexOf(message.id);
    const undone = index > undoneFrom || (index === undoneFrom && revert.partID === undefined);
    if (message.info.role === 'assistant') reply = message.id;
    else if (!undone && !known.has(message.id)) turns.push({ id: message.id });
    const turn = turns.findLast(({ id }) => indexOf(id) <= index);
    for (const event of reader.read(message)) {
      if (event.type === 'record' && turn && !undone && !reader.copying) turn.record ??= event.record.id;
      yield event.type === 'record' ? { ...event, undone } : event;
    }
  }
  // A second prompt shows that a person talks to it after all.
  const automated = session.unattended === true && !session.parent && turns.length === 1;
  yield { type: 'thread', host: 'opencode', id: thread, automated };
  const [unfinished] = reader.unfinished.sort((a, b) => indexOf(a) - indexOf(b));
  const cursor: OpenCodeCursor = { turns, reply, unfinished, reverted, newest: outline.at(-1)?.created };
  return { cursor, fromStart: !resumed };
}

function findWarning({ version = 'of an unknown version', hasUnreadRows }: Session, where: string): string | undefined {
  if (hasUnreadRows)
    return `${where}: OpenCode ${version} put messages in its table session_message, which memoryctl does not read. The rest was imported.`;
  if (!/^\d/.test(version) || KNOWN_VERSION.test(version)) return undefined;
  return `${where} was written by OpenCode ${version}, and memoryctl knows versions 1 and 2. What could be read was imported.`;
}
