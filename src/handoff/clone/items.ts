import { renderPins } from '../../briefing/pin-rows.js';
import { readWork } from '../../briefing/work.js';
import { renderPlan, renderWorkStatus } from '../../briefing/work-status.js';
import type { CloneItem } from '../../core/clone.js';
import { UsageError } from '../../core/errors.js';
import { frame } from '../../core/frame.js';
import { threadName } from '../../core/ids.js';
import type { StateRecord } from '../../core/records.js';
import { byteLength, BYTES_PER_TOKEN } from '../../core/tokens.js';
import type { Pin } from '../../store/pins.js';
import type { Store } from '../../store/store.js';
import { formatThreadHandle } from '../../threads/names.js';
import { carryHistory, type CarriedTurn, type UserMessage } from '../history.js';
import { findLastOwnPosition, isForeignPart } from '../origin.js';
import { buildPartItems, coveredSpans } from '../parts.js';
import {
  continuedClosing,
  continuedOpening,
  FOREIGN_OPENING,
  foreignClosing,
  measureItems,
  NEUTRAL_ROLE,
  note,
} from '../wording.js';
import type { ContinuedThread } from './sources.js';

export interface CloneRequest {
  continued?: ContinuedThread;
  foreign?: ForeignMemory;
  /** Of the project that the clone belongs to. */
  pins: Pin[];
  readsOpaque: boolean;
  /** Tokens for all the text. */
  budget: number;
}

export interface CloneContent {
  items: CloneItem[];
  carried: { messages: number; omittedMessages: number; laterTurns: number; digested: string[] };
}

/** The memory of other agents, from a merged state or a bundle. It can be laid out in `minBytes` or more. */
export interface ForeignMemory {
  minBytes: number;
  layOut(bytes: number, readsOpaque: boolean): CloneContent;
  /** The last note of a clone that continues no thread. It tells the agent who it is. */
  roleNote: string;
}

/** Room for the notes that open and close a clone, and for what goes around each part. */
const NOTE_BYTES = 900;
const PART_BYTES = 100;
const FOREIGN_PART_BYTES = 250;
const NOTHING_CARRIED = { messages: 0, omittedMessages: 0, laterTurns: 0, digested: [] };
const EMPTY_CONTENT: CloneContent = { items: [], carried: NOTHING_CARRIED };

/**
 * Lays out a clone: the earlier turns, the foreign memory, the thread's state, the later turns, and the status of the
 * work. An agent takes its identity from the last state that it reads, so a foreign state never comes last.
 */
export function buildCloneContent(store: Store, request: CloneRequest): CloneContent {
  const { continued, foreign, readsOpaque, budget } = request;
  const parts = continued?.state?.merge?.parts ?? [];
  const stateBytes = byteLength(continued?.state?.text ?? '');
  const needed = NOTE_BYTES + stateBytes + PART_BYTES * parts.length + (foreign?.minBytes ?? 0);
  let room = budget * BYTES_PER_TOKEN - needed;
  if (room < 0) {
    throw new UsageError(
      `A clone budget of ${budget} cannot hold the state, which needs ${Math.ceil(needed / BYTES_PER_TOKEN)}. Raise --clone-budget.`,
    );
  }
  const pins = pinItems(request.pins, room * 0.3);
  room -= measureItems(pins);
  const others = foreign?.layOut(foreign.minBytes + (continued ? room / 2 : room), readsOpaque) ?? EMPTY_CONTENT;
  if (!continued) return { ...others, items: [...others.items, ...pins, note(foreign?.roleNote ?? NEUTRAL_ROLE)] };

  const { thread } = continued;
  const name = threadName(thread);
  room -= measureItems(others.items) - (foreign?.minBytes ?? 0);
  const work = readWork(store, thread);
  const framed = (what: string, text: string): CloneItem[] =>
    text ? [{ role: 'note', text: frame(`${name}, ${what}`, text) }] : [];
  const overhead = measureItems(framed('what the agent did', ' '));
  const status = [
    ...framed('its latest plan', renderPlan(work, room * 0.2 - overhead)),
    ...framed('its state of play', renderWorkStatus(work, room * 0.1 - overhead, 'last')),
  ];
  room -= measureItems(status);
  const foreignParts = parts.filter((part) => isForeignPart(store, part, thread));
  const needsDigests = !readsOpaque && parts.some((part) => part.kind === 'opaque');
  const history = carryHistory(store, work, {
    at: findLastOwnPosition(store, thread, continued.state),
    covered: coveredSpans(store, thread, parts),
    bytes: needsDigests ? room * 0.6 : room - FOREIGN_PART_BYTES * foreignParts.length,
    sizeOf: (message) => measureItems(messageItems(message)),
    overhead,
  });
  const memory = buildPartItems(store, { parts, ownThread: thread, readsOpaque, bytes: room - history.bytes });
  const turnItems = ({ message, work: text }: CarriedTurn): CloneItem[] => [
    ...(message ? messageItems(message) : []),
    ...framed('what the agent did', text),
  ];
  const items: CloneItem[] = [
    note(continuedOpening(name)),
    ...history.earlier.flatMap(turnItems),
    ...others.items,
    // If the state has foreign parts of its own, `buildPartItems` puts this note after the last of them.
    ...(foreign && foreignParts.length === 0 ? [note(foreignClosing(name))] : []),
    ...memory.items,
    ...history.later.flatMap(turnItems),
    ...status,
    ...pins,
    note(continuedClosing(formatThreadHandle(store, thread), history.omitted)),
  ];
  const carried = {
    messages: history.messages + others.carried.messages,
    omittedMessages: history.omitted.messages + others.carried.omittedMessages,
    laterTurns: history.later.length + others.carried.laterTurns,
    digested: [...others.carried.digested, ...memory.digested],
  };
  return { items, carried };
}

export function stateAsForeignMemory(store: Store, state: StateRecord): ForeignMemory {
  const parts = state.merge?.parts ?? [];
  const minBytes = byteLength(state.text) + FOREIGN_PART_BYTES * (parts.length + 1);
  const layOut: ForeignMemory['layOut'] = (bytes, readsOpaque) => {
    const { items, digested } = buildPartItems(store, { parts, readsOpaque, bytes: (bytes - minBytes) * 0.8 });
    return { items: [note(FOREIGN_OPENING), ...items], carried: { ...NOTHING_CARRIED, digested } };
  };
  return { minBytes, layOut, roleNote: NEUTRAL_ROLE };
}

/** A budget too small for any pin still has room for their count, within `NOTE_BYTES`. */
function pinItems(pins: Pin[], bytes: number): CloneItem[] {
  const text = renderPins(pins, Math.max(bytes - PART_BYTES, PART_BYTES));
  return text ? [{ role: 'note', text: frame("this project's pins", text) }] : [];
}

/** A shortened message is written as a note, so that it is not imported again as the user's own words. */
function messageItems({ record, repliedTo, shortened }: UserMessage): CloneItem[] {
  const hint = repliedTo ? [note(`The next message ${repliedTo}`)] : [];
  if (shortened !== undefined) return [...hint, note(`The user's message, shortened:\n${shortened}`)];
  return record.text.trim() ? [...hint, { role: 'user', text: record.text, record }] : [];
}
