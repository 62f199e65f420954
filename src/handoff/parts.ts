import { describeSpan } from '../briefing/turn-list.js';
import type { CloneItem } from '../core/clone.js';
import { MemoryctlError } from '../core/errors.js';
import { takeFitting } from '../core/fit.js';
import { sanitize, frame } from '../core/frame.js';
import { threadName } from '../core/ids.js';
import type { MergePart, NoteRecord, StateRecord } from '../core/records.js';
import { formatStateLabel } from '../core/state.js';
import { byteLength, clip } from '../core/tokens.js';
import { findAnswer } from '../store/answers.js';
import { isForgotten } from '../store/forgotten.js';
import { readHistory, readNumberedStates } from '../store/history.js';
import { findPosition } from '../store/positions.js';
import { readOriginal, recordById, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import type { Thread } from '../store/threads.js';
import { isForeignPart, findOrigin, type Origin } from './origin.js';
import { foreignClosing, joinMemoryItems, note, describeUnreadable, foreignStateNote } from './wording.js';

export interface PartsRequest {
  parts: MergePart[];
  /** The thread that they are for. Without one, each part is introduced as foreign. */
  ownThread?: Thread;
  readsOpaque: boolean;
  /** Room for the digests that replace opaque parts when the host cannot read them. */
  bytes: number;
}

/** An opaque part, and what the store knows of it. */
export interface OpaquePart extends Origin {
  record: StateRecord;
  /** The host's item as JSON. */
  item: string;
  /** Its label in the thread that made it. A clone may number it differently. */
  label: string;
}

/** Turns a state's parts into clone items. `digested` has the labels of the opaque parts that became digests. */
export function buildPartItems(store: Store, request: PartsRequest): { items: CloneItem[]; digested: string[] } {
  const { parts, ownThread, readsOpaque } = request;
  const digested = readsOpaque ? [] : parts.filter((part) => part.kind === 'opaque').map((part) => part.label);
  const bytes = request.bytes / digested.length;
  const groups = parts.map((part, index): CloneItem[] => {
    if (part.kind === 'text') return [{ role: 'memory', text: part.text }];
    const opaque = readOpaquePart(store, part, ownThread);
    const { record, item, from, label, foreign } = opaque;
    if (readsOpaque)
      return [...(foreign ? [foreignStateNote(from, label, record.at)] : []), { role: 'opaque', item, record }];
    const digest = digestOpaquePart(store, opaque, parts[index - 1], bytes - 200);
    return [{ role: 'memory', text: frame(`${from} ${label}`, describeUnreadable(label, digest)) }];
  });
  return { items: joinMemoryItems(ownThread ? putOwnLast(store, ownThread, parts, groups) : groups.flat()), digested };
}

/** Adds a note where the thread's own memory starts, and makes sure that a foreign part is not last. */
function putOwnLast(store: Store, ownThread: Thread, parts: MergePart[], groups: CloneItem[][]): CloneItem[] {
  const foreign = parts.map((part) => isForeignPart(store, part, ownThread));
  const last = foreign.lastIndexOf(true);
  if (last < 0) return groups.flat();
  const isBefore = (index: number): boolean => (foreign.at(-1) ? foreign[index] === true : index <= last);
  return [
    groups.filter((_, index) => isBefore(index)),
    note(foreignClosing(threadName(ownThread))),
    groups.filter((_, index) => !isBefore(index)),
  ].flat(2);
}

export function readOpaquePart(store: Store, part: MergePart, ownThread?: Thread): OpaquePart {
  const stored = recordById(store, part.id) as Stored<StateRecord> | undefined;
  if (!stored && isForgotten(store, part.id))
    throw new MemoryctlError(
      `The encrypted state ${part.label} was forgotten. Merge the states that are left instead.`,
    );
  if (stored?.record.kind !== 'opaque')
    throw new MemoryctlError(`The encrypted state ${part.label} is not in this store. Import its thread first.`);
  const origin = findOrigin(store, stored, ownThread);
  const states =
    ownThread && origin.foreign && origin.thread && !stored.record.copy
      ? readNumberedStates(store, origin.thread.key)
      : [];
  const placed = states.find(({ state }) => state.id === part.id);
  const label = placed ? formatStateLabel(placed) : part.label;
  return { ...origin, record: stored.record, item: readOriginal(store, stored).toString(), label };
}

/** The ranges of a thread's history that its own opaque parts cover. */
export function coveredSpans(store: Store, thread: Thread, parts: MergePart[]): { after: number; before: number }[] {
  return parts.flatMap((part, index) => {
    if (part.kind !== 'opaque' || isForeignPart(store, part, thread)) return [];
    return [{ after: findPosition(store, thread, parts[index - 1]?.id), before: findPosition(store, thread, part.id) }];
  });
}

/** A readable substitute for an opaque part: the turns since the previous part, and any stored description of it. */
export function digestOpaquePart(
  store: Store,
  { record, thread }: OpaquePart,
  previous: MergePart | undefined,
  bytes: number,
): string {
  const described = clip(sanitize(findAnswer(store, [record.id])?.text ?? ''), Math.max(0, Math.floor(bytes / 2)));
  const room = Math.floor(bytes) - byteLength(described);
  const turns = thread ? describeTurnsBefore(store, thread, record, previous, room) : '';
  return [turns, described].filter(Boolean).join('\n');
}

function describeTurnsBefore(
  store: Store,
  thread: Thread,
  state: StateRecord,
  previous: MergePart | undefined,
  bytes: number,
): string {
  const before = findPosition(store, thread, state.id);
  if (thread.kind !== 'bundle') {
    const after = findPosition(store, thread, previous?.id);
    return describeSpan(store, thread, { after, before }, bytes);
  }
  // A bundle already has the digest, as the note before the state.
  const after = Math.max(0, before - 2);
  const [last] = readHistory<NoteRecord>(store, thread.key, { after, before, tags: ['relayed'] });
  return last && !last.record.copy ? lastLines(sanitize(last.record.text), bytes) : '';
}

/** The last lines that fit in `bytes`, after a line that counts the others. */
export function lastLines(text: string, bytes: number): string {
  if (byteLength(text) <= bytes) return text;
  const lines = text.split('\n');
  const from = lines.length - takeFitting(lines.toReversed(), bytes - 60, (line) => byteLength(line) + 1).length;
  return [`(${from} earlier lines not shown; see memoryctl recall)`, ...lines.slice(from)].join('\n');
}
