import { findProposal } from '../briefing/replies.js';
import { collapsePastes, shortenMessage } from '../briefing/shorten.js';
import { fixedView } from '../briefing/quotes.js';
import { renderTurns } from '../briefing/turn-list.js';
import { describeSteps } from '../briefing/turn-steps.js';
import { splitTurns, userRequest, type Turn } from '../briefing/turns.js';
import type { Work } from '../briefing/work.js';
import type { MessageRecord } from '../core/records.js';
import { byteLength } from '../core/tokens.js';
import { selectMessages } from '../states/selection.js';
import type { Store } from '../store/store.js';

/** A user message, as a clone or a bundle includes it. */
export interface UserMessage {
  record: MessageRecord;
  repliedTo?: string;
  /** The text to use instead, if the message is too long. */
  shortened?: string;
}

export interface CarriedTurn {
  message?: UserMessage;
  /** What the agent said and did. Empty if it did nothing, there was no room, or an opaque part covers the turn. */
  work: string;
}

/** The turns before a state, and those after it. */
export interface History {
  earlier: CarriedTurn[];
  later: CarriedTurn[];
  messages: number;
  omitted: { messages: number; turns: number };
  bytes: number;
}

export interface HistoryOptions {
  /** The last position of the thread that the state accounts for. */
  at: number;
  /** The ranges that opaque parts cover, whose work is not repeated here. Both ends are exclusive. */
  covered: { after: number; before: number }[];
  bytes: number;
  /** The size of a message as it will be written. */
  sizeOf(message: UserMessage): number;
  /** The bytes added around the work of each turn. */
  overhead: number;
}

/** The limit for commands and their output. More would distract from the messages before them. */
const MAX_STEPS_BYTES = 24_000;
const MIN_STEPS_BYTES = 200;
/** Shortening is for pastes. A message of this size stays word for word, as long as three of them would fit. */
const TYPED_BYTES = 2000;
const PROPOSAL_BYTES = 300;

/** Fits a thread's turns into `bytes`, preferring the first and newest messages, rules, and the newest work. */
export function carryHistory(store: Store, work: Work, options: HistoryOptions): History {
  const { at, covered, bytes: room, overhead } = options;
  const [earlier = [], later = []] = [false, true].map((isLater) =>
    splitTurns(
      work.history.filter(({ position }) => position > at === isLater),
      (run) => work.readOutput(run),
    ),
  );
  const turns = [...earlier, ...later];
  const typed = turns.reduce((sum, turn) => sum + byteLength(userRequest(turn)?.record.text ?? ''), 0);
  const longest = typed <= room * 0.75 ? Infinity : Math.max(room / 5, Math.min(TYPED_BYTES, room / 3));
  const requests = turns.flatMap((turn) => {
    const message = carryMessage(work, turn, longest);
    return message ? [{ turn, message, size: options.sizeOf(message) }] : [];
  });
  const wanted = requests.reduce((sum, { size }) => sum + size, 0);

  const isCovered = ({ steps }: Turn): boolean =>
    covered.some(({ after, before }) => steps.every(({ position }) => position > after && position < before));
  const uncovered = turns.filter((turn) => !isCovered(turn));
  const workBytes = Math.max(room * 0.25, room - wanted);
  const texts = renderTurns(uncovered, fixedView(work), workBytes, { withRequests: false, overhead });
  const works = new Map(uncovered.map((turn, index) => [turn, texts[index] ?? '']));
  const sizeOfWorks = (): number =>
    [...works.values()].reduce((sum, text) => sum + (text ? byteLength(text) + overhead : 0), 0);
  let spare = Math.min(MAX_STEPS_BYTES, workBytes - sizeOfWorks());
  for (const turn of later.toReversed()) {
    if (spare < MIN_STEPS_BYTES + overhead) break;
    const steps = describeSteps(store, work, turn, spare - overhead);
    if (!steps) continue;
    works.set(turn, `${steps}\n${works.get(turn) ?? ''}`.trimEnd());
    spare -= byteLength(steps) + overhead;
  }

  const used = sizeOfWorks();
  const kept = selectMessages(
    requests,
    room - used,
    ({ message }) => message.record.text,
    ({ size }) => size,
  );
  const messages = new Map(kept.map(({ turn, message }) => [turn, message]));
  const carry = (turn: Turn): CarriedTurn => ({ message: messages.get(turn), work: works.get(turn) ?? '' });
  return {
    earlier: earlier.map(carry),
    later: later.map(carry),
    messages: kept.length,
    omitted: {
      messages: requests.length - kept.length,
      turns: uncovered.filter((turn) => (turn.answer || turn.edited.length > 0) && !works.get(turn)).length,
    },
    bytes: kept.reduce((sum, { size }) => sum + size, used),
  };
}

function carryMessage({ quoter }: Work, turn: Turn, bytes: number): UserMessage | undefined {
  const record = userRequest(turn)?.record;
  if (!record) return undefined;
  const proposal = findProposal(record, () => (turn.follows ? quoter.quote(turn.follows.record.text).sentences() : []));
  const message = { record, repliedTo: proposal && `${proposal.verb}: "${proposal.quote(PROPOSAL_BYTES)}"` };
  if (byteLength(record.text) <= bytes) return message;
  return { ...message, shortened: shortenMessage(collapsePastes(record).text, record, Math.max(120, bytes - 60)) };
}
