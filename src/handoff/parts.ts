import { describeSpan } from '../briefing/turn-list.js';
import type { CloneItem } from '../core/clone.js';
import { MemoryctlError } from '../core/errors.js';
import { displayable, frame } from '../core/frame.js';
import { threadName } from '../core/ids.js';
import type { MergePart, NoteRecord, StateRecord } from '../core/records.js';
import { labelOf } from '../core/state.js';
import { bytesOf, clip } from '../core/tokens.js';
import { answerAbout } from '../store/answers.js';
import { isForgotten } from '../store/forgotten.js';
import { historyOf, statesOf } from '../store/history.js';
import { positionIn } from '../store/positions.js';
import { originalOf, recordById, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import type { Thread } from '../store/threads.js';
import { isForeignPart, originOf, type Origin } from './origin.js';
import { backToOwn, joined, note, unreadable, whoseState } from './wording.js';

export interface PartsRequest {
  parts: MergePart[];
  /** The thread whose own memory they are. Without one, each is introduced as another agent's. */
  own?: Thread;
  readsOpaque: boolean;
  /** For the digests that stand in for opaque parts. */
  bytes: number;
}

/** An opaque part, and what the store knows of it. */
export interface Opaque extends Origin {
  record: StateRecord;
  /** The host's item as JSON. */
  item: string;
  /** As its own thread numbers it, which a clone that was given it may not. */
  label: string;
}

/** A state's parts as a model gets them, and the labels of those that it cannot read. */
export function partItems(store: Store, request: PartsRequest): { items: CloneItem[]; digested: string[] } {
  const { parts, own, readsOpaque } = request;
  const digested = readsOpaque ? [] : parts.filter((part) => part.kind === 'opaque').map((part) => part.label);
  const bytes = request.bytes / digested.length;
  const groups = parts.map((part, index): CloneItem[] => {
    if (part.kind === 'text') return [{ role: 'memory', text: part.text }];
    const opaque = opaqueOf(store, part, own);
    const { record, item, from, label, foreign } = opaque;
    if (readsOpaque)
      return [...(foreign ? [whoseState(from, label, record.at)] : []), { role: 'opaque', item, record }];
    const windows = windowsOf(store, opaque, parts[index - 1], bytes - 200);
    return [{ role: 'memory', text: frame(`${from} ${label}`, unreadable(label, windows)) }];
  });
  return { items: joined(own ? ownLast(store, own, parts, groups) : groups.flat()), digested };
}

/** A thread that was once given the memory of others is told where its own starts, and another's never comes last. */
function ownLast(store: Store, own: Thread, parts: MergePart[], groups: CloneItem[][]): CloneItem[] {
  const foreign = parts.map((part) => isForeignPart(store, part, own));
  const last = foreign.lastIndexOf(true);
  if (last < 0) return groups.flat();
  const isBefore = (index: number): boolean => (foreign.at(-1) ? foreign[index] === true : index <= last);
  return [
    groups.filter((_, index) => isBefore(index)),
    note(backToOwn(threadName(own))),
    groups.filter((_, index) => !isBefore(index)),
  ].flat(2);
}

export function opaqueOf(store: Store, part: MergePart, own?: Thread): Opaque {
  const stored = recordById(store, part.id) as Stored<StateRecord> | undefined;
  if (!stored && isForgotten(store, part.id))
    throw new MemoryctlError(
      `The encrypted state ${part.label} was forgotten. Merge the states that are left instead.`,
    );
  if (stored?.record.kind !== 'opaque')
    throw new MemoryctlError(`The encrypted state ${part.label} is not in this store. Import its thread first.`);
  const origin = originOf(store, stored, own);
  const states =
    own && origin.foreign && origin.thread && !stored.record.copy ? statesOf(store, origin.thread.key) : [];
  const placed = states.find(({ state }) => state.id === part.id);
  const label = placed ? labelOf(placed) : part.label;
  return { ...origin, record: stored.record, item: originalOf(store, stored).toString(), label };
}

/** The stretches of a thread that its own opaque parts stand for. */
export function coveredSpans(store: Store, thread: Thread, parts: MergePart[]): { after: number; before: number }[] {
  return parts.flatMap((part, index) => {
    if (part.kind !== 'opaque' || isForeignPart(store, part, thread)) return [];
    return [{ after: positionIn(store, thread, parts[index - 1]?.id), before: positionIn(store, thread, part.id) }];
  });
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
  if (thread.kind !== 'bundle') {
    const after = positionIn(store, thread, previous?.id);
    return describeSpan(store, thread, { after, before }, bytes);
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
