import type { CloneItem } from '../core/clone.js';
import { MemoryctlError } from '../core/errors.js';
import { displayable, frame } from '../core/frame.js';
import { threadName } from '../core/ids.js';
import { BUNDLE_HOST, type MergePart, type NoteRecord, type StateRecord } from '../core/records.js';
import { bytesOf, clip } from '../core/tokens.js';
import { answerAbout } from '../store/answers.js';
import { placesOf } from '../store/entries.js';
import { historyOf } from '../store/history.js';
import { madePlace, positionIn } from '../store/positions.js';
import { originalOf, recordById, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { threadByKey, type Thread } from '../store/threads.js';
import { digestText } from './digest.js';
import { joined, unreadable, whoseState } from './wording.js';
import { turnsOf } from './turns.js';

export interface PartsRequest {
  parts: MergePart[];
  /** The thread whose own memory they are. Without one, each is introduced as another agent's. */
  own?: Thread;
  readsOpaque: boolean;
  /** For the digests that stand in for opaque parts. */
  bytes: number;
}

/** An opaque part, and what the store knows of it. */
export interface Opaque {
  record: StateRecord;
  /** The host's item as JSON. */
  item: string;
  thread: Thread | undefined;
  /** Its thread's name; empty if it has none. */
  from: string;
  foreign: boolean;
}

export const DIGEST_BYTES = 16_000;

/** A state's parts as a model gets them, and the labels of those that it cannot read. */
export function partItems(store: Store, request: PartsRequest): { items: CloneItem[]; digested: string[] } {
  const { parts, own, readsOpaque } = request;
  const digested = readsOpaque ? [] : parts.filter((part) => part.kind === 'opaque').map((part) => part.label);
  const bytes = Math.min(DIGEST_BYTES, request.bytes / digested.length);
  const items = parts.flatMap((part, index): CloneItem[] => {
    if (part.kind === 'text') return [{ role: 'memory', text: part.text }];
    const opaque = opaqueOf(store, part, own);
    const { record, item, from, foreign } = opaque;
    if (readsOpaque)
      return [...(foreign ? [whoseState(from, part.label, record.at)] : []), { role: 'opaque', item, record }];
    const windows = windowsOf(store, opaque, parts[index - 1], bytes - 200);
    return [{ role: 'memory', text: frame(`${from} ${part.label}`, unreadable(part.label, windows)) }];
  });
  return { items: joined(items), digested };
}

export function opaqueOf(store: Store, part: MergePart, own?: Thread): Opaque {
  const stored = recordById(store, part.id) as Stored<StateRecord> | undefined;
  if (stored?.record.kind !== 'opaque')
    throw new MemoryctlError(`The encrypted state ${part.label} is not in this store. Import its thread first.`);
  const { record } = stored;
  const [place] = record.made ? [] : placesOf(store, stored.key);
  const origin = madePlace(store, record)?.thread ?? (place && threadByKey(store, place.thread));
  // A clone can hold another agent's state too. That of its own source comes with the source's history.
  const foreign = !own || !origin || origin.host === BUNDLE_HOST || positionIn(store, own, firstOf(store, origin)) < 0;
  const thread = foreign ? origin : own;
  return {
    record,
    item: originalOf(store, stored).toString(),
    thread,
    from: thread ? threadName(thread) : '',
    foreign,
  };
}

function firstOf(store: Store, thread: Thread): string | undefined {
  return historyOf(store, thread.key, { limit: 1 })[0]?.record.id;
}

/** For a reader who cannot read an opaque part: what happened since the part before, and what a model said of it. */
export function windowsOf(
  store: Store,
  { record, thread }: Opaque,
  previous: MergePart | undefined,
  bytes: number,
): string {
  const described = clip(displayable(answerAbout(store, [record.id])?.text ?? ''), Math.max(0, Math.floor(bytes / 2)));
  const room = Math.floor(bytes) - bytesOf(described);
  return [thread ? turnsBefore(store, thread, record, previous, room) : '', described].filter(Boolean).join('\n');
}

function turnsBefore(
  store: Store,
  thread: Thread,
  state: StateRecord,
  previous: MergePart | undefined,
  bytes: number,
): string {
  const before = positionIn(store, thread, state.id);
  if (thread.host !== BUNDLE_HOST) {
    const after = positionIn(store, thread, previous?.id);
    return digestText(store, turnsOf(historyOf(store, thread.key, { after, before })), bytes, thread.cwd);
  }
  // A bundle brings the digest ready made, as the note before the state.
  const [last] = historyOf<NoteRecord>(store, thread.key, {
    after: Math.max(0, before - 2),
    before,
    tags: ['relayed'],
  });
  return last && !last.record.copy ? lastLines(displayable(last.record.text), bytes) : '';
}

/** The end of a digest, where the newest turns are. */
export function lastLines(text: string, bytes: number): string {
  if (bytesOf(text) <= bytes) return text;
  const lines = text.split('\n');
  let [from, room] = [lines.length, bytes - 60];
  while (from > 0 && (room -= bytesOf(lines[from - 1] ?? '') + 1) >= 0) from--;
  return [`(${from} earlier lines not shown; see memoryctl recall)`, ...lines.slice(from)].join('\n');
}
