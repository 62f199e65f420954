import type { ImportEvent } from '../../core/events.js';
import { int, obj, str, type Json } from '../../core/json.js';
import { bookmark, hasOnlyGrown, start, type Bookmark } from '../../io/json-lines.js';
import type { Cursor, ReadResult, Transcript } from '../host.js';
import { readLineEvents, type Events } from '../lines.js';
import { TRANSIENT_SOURCE } from './app-server.js';
import { findRollout, readSessionMeta, readThreadName, readRolloutId } from './files.js';
import { readLine } from './line.js';
import { newSession, type Session } from './session.js';

interface CodexCursor extends Cursor {
  rollout: string;
  mark: Bookmark;
  session: Session;
}

/** A file, and the ordinal below which its records belong to the thread's live history. */
interface Segment {
  file: string;
  end: number;
}

export function* readRollouts(found: Transcript, cursor: Cursor | null): Generator<ImportEvent, ReadResult> {
  // Ignore a revert's new file until its first line is complete.
  const files = found.files.filter((each, index) => index === 0 || readSessionMeta(each).id !== undefined);
  const transcript = { ...found, files };
  const file = files.at(-1) ?? '';
  // Skip memoryctl's own temporary threads, which are about to be deleted.
  if (!cursor && readSessionMeta(file).thread_source === TRANSIENT_SOURCE) return { cursor: null, fromStart: true };
  const saved = cursor as CodexCursor | null;
  const resumed = saved?.rollout === readRolloutId(file) && hasOnlyGrown(file, saved.mark) ? saved : null;
  const session = resumed?.session ?? newSession(transcript.id);
  const position = resumed ? { ...resumed.mark } : start();

  yield { type: 'thread', host: 'codex', id: transcript.id, title: readThreadName(transcript.id, file) };
  const whole = resumed !== null || (yield* readEarlierFiles(transcript, file, session));
  yield* readLineEvents(file, position, (record, line) => readLine(session, record, line));
  const next: CodexCursor = { rollout: readRolloutId(file), mark: bookmark(file, position), session };
  return { cursor: whole ? next : null, fromStart: !resumed };
}

/**
 * Reads the files on which a paginated fork or revert is based, since it does not copy its history. Returns false if
 * some of that history is missing.
 */
function* readEarlierFiles(transcript: Transcript, current: string, session: Session): Generator<ImportEvent, boolean> {
  const { bases, missing } = findBaseFiles(current, transcript.files);
  let lacking = missing;
  for (const { file, end } of bases) {
    let last = -1;
    const past = (record: Json): boolean => {
      last = int(record.ordinal) ?? last;
      return last >= end;
    };
    yield* readLineEvents(file, start(), (record, line) => readLine(session, record, line), past);
    if (Number.isFinite(end) && last < end - 1) lacking = readRolloutId(file);
  }
  for (const file of transcript.files.filter((each) => each !== current)) {
    const end = bases.find((base) => base.file === file)?.end ?? 0;
    yield* readUndone(file, end, newSession(transcript.id));
  }
  if (!lacking) return true;
  const message = `${current}: its earlier history is in rollout ${lacking}, which is missing or cut short.`;
  yield { type: 'warning', message };
  return false;
}

/** Reads the records that a revert undid, which stay searchable. Damaged lines before `from` were reported already. */
function* readUndone(file: string, from: number, session: Session): Events {
  let reached = from === 0;
  const read = (record: Json, line: number): Iterable<ImportEvent> => {
    reached ||= (int(record.ordinal) ?? 0) >= from;
    return readLine(session, record, line);
  };
  for (const event of readLineEvents(file, start(), read)) {
    if (reached && event.type === 'record') yield { ...event, undone: true };
    if (reached && event.type === 'skip') yield event;
  }
}

function findBaseFiles(current: string, own: string[]): { bases: Segment[]; missing?: string } {
  const bases: Segment[] = [];
  for (let file = current, end = Infinity; ;) {
    const base = obj(readSessionMeta(file).history_base);
    const id = str(base.thread_id);
    if (id === undefined) return { bases };
    const found = own.find((each) => readRolloutId(each) === id) ?? findRollout(id, file);
    if (!found || found === current || bases.some((each) => each.file === found)) return { bases, missing: id };
    file = found;
    end = Math.min(end, int(base.end_ordinal_exclusive) ?? Infinity);
    bases.unshift({ file, end });
  }
}
