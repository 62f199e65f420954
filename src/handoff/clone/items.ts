import { renderPlan, renderStanding } from '../../briefing/standing.js';
import { readWork } from '../../briefing/work.js';
import type { CloneItem } from '../../core/clone.js';
import { UsageError } from '../../core/errors.js';
import { frame } from '../../core/frame.js';
import { threadName } from '../../core/ids.js';
import type { StateRecord } from '../../core/records.js';
import { BYTES_PER_TOKEN, bytesOf } from '../../core/tokens.js';
import type { Store } from '../../store/store.js';
import type { Thread } from '../../store/threads.js';
import { carryHistory, type CarriedTurn, type UserMessage } from '../history.js';
import { isForeignPart, ownReach } from '../origin.js';
import { coveredSpans, partItems } from '../parts.js';
import { backToOwn, GUESTS_OPENING, NEUTRAL_ROLE, note, ownClosing, ownOpening, sizeOf } from '../wording.js';

export interface CloneRequest {
  /** The thread that the clone continues, how to name it in a command, and its state if it has one. */
  own: { thread: Thread; handle: string; state: StateRecord | undefined } | null;
  /** What comes from other agents. */
  guest: Guest | null;
  readsOpaque: boolean;
  /** Tokens for all the text. */
  budget: number;
}

export interface CloneContent {
  items: CloneItem[];
  carried: { messages: number; omittedMessages: number; laterTurns: number; digested: string[] };
}

/** The memory of other agents, which can be laid out in any room of `least` bytes or more. */
export interface Guest {
  least: number;
  content(bytes: number, readsOpaque: boolean): CloneContent;
  /** What an agent with no memory of its own is told last. */
  role: string;
}

/** Room for the notes that open and close a clone, and for what goes around each part. */
const NOTE_BYTES = 900;
const PART_BYTES = 100;
const GUEST_PART_BYTES = 250;
const NOTHING: CloneContent = { items: [], carried: { messages: 0, omittedMessages: 0, laterTurns: 0, digested: [] } };

/**
 * Lays out a clone: the earlier turns, what other agents knew, the thread's own state, the later turns, and where the
 * work stands. The last state in a context decides who the agent thinks it is, so another's never comes last.
 */
export function cloneContent(store: Store, { own, guest, readsOpaque, budget }: CloneRequest): CloneContent {
  const parts = own?.state?.merge?.parts ?? [];
  const ownText = bytesOf(own?.state?.text ?? '');
  const needed = NOTE_BYTES + ownText + PART_BYTES * parts.length + (guest?.least ?? 0);
  let room = budget * BYTES_PER_TOKEN - needed;
  if (room < 0) {
    throw new UsageError(
      `A clone budget of ${budget} cannot hold the state, which needs ${Math.ceil(needed / BYTES_PER_TOKEN)}. Raise --clone-budget.`,
    );
  }
  const theirs = guest?.content(guest.least + (own ? room / 2 : room), readsOpaque) ?? NOTHING;
  if (!own) return { ...theirs, items: [...theirs.items, note(guest?.role ?? NEUTRAL_ROLE)] };

  const { thread } = own;
  const name = threadName(thread);
  room -= sizeOf(theirs.items) - (guest?.least ?? 0);
  const work = readWork(store, thread);
  const framed = (what: string, text: string): CloneItem[] =>
    text ? [{ role: 'note', text: frame(`${name}, ${what}`, text) }] : [];
  const overhead = sizeOf(framed('what the agent did', ' '));
  const present = [
    ...framed('its latest plan', renderPlan(work, room * 0.2 - overhead)),
    ...framed('its state of play', renderStanding(work, room * 0.1 - overhead, 'last')),
  ];
  room -= sizeOf(present);
  const needsDigests = !readsOpaque && parts.some((part) => part.kind === 'opaque');
  const history = carryHistory(store, work, {
    at: ownReach(store, thread, own.state),
    covered: coveredSpans(store, thread, parts),
    bytes: needsDigests
      ? room * 0.6
      : room - GUEST_PART_BYTES * parts.filter((part) => isForeignPart(store, part, thread)).length,
    sizeOf: (message) => sizeOf(messageItems(message)),
    overhead,
  });
  const memory = partItems(store, { parts, own: thread, readsOpaque, bytes: room - history.bytes });
  const turnItems = ({ message, work: text }: CarriedTurn): CloneItem[] => [
    ...(message ? messageItems(message) : []),
    ...framed('what the agent did', text),
  ];
  const items: CloneItem[] = [
    note(ownOpening(name)),
    ...history.earlier.flatMap(turnItems),
    ...theirs.items,
    // Otherwise this note stands among the parts, after the last that the thread was once given.
    ...(guest && !parts.some((part) => isForeignPart(store, part, thread)) ? [note(backToOwn(name))] : []),
    ...memory.items,
    ...history.later.flatMap(turnItems),
    ...present,
    note(ownClosing(own.handle, history.omitted)),
  ];
  const carried = {
    messages: history.messages + theirs.carried.messages,
    omittedMessages: history.omitted.messages + theirs.carried.omittedMessages,
    laterTurns: history.later.length + theirs.carried.laterTurns,
    digested: [...theirs.carried.digested, ...memory.digested],
  };
  return { items, carried };
}

/** A merged state of other threads. */
export function stateGuest(store: Store, state: StateRecord): Guest {
  const parts = state.merge?.parts ?? [];
  const least = bytesOf(state.text) + GUEST_PART_BYTES * (parts.length + 1);
  const content: Guest['content'] = (bytes, readsOpaque) => {
    const { items, digested } = partItems(store, { parts, readsOpaque, bytes: (bytes - least) * 0.8 });
    return { items: [note(GUESTS_OPENING), ...items], carried: { ...NOTHING.carried, digested } };
  };
  return { least, content, role: NEUTRAL_ROLE };
}

/** A message that was shortened is memoryctl's note, and no longer the user's own record. */
function messageItems({ record, repliedTo, shortened }: UserMessage): CloneItem[] {
  const hint = repliedTo ? [note(`The next message ${repliedTo}`)] : [];
  if (shortened !== undefined) return [...hint, note(`The user's message, shortened:\n${shortened}`)];
  return record.text.trim() ? [...hint, { role: 'user', text: record.text, record }] : [];
}
