import type { MessageRecord } from '../core/records.js';
import { bytesOf } from '../core/tokens.js';
import { repliedTo } from '../evidence/replies.js';
import { folded, shortened } from '../evidence/shorten.js';
import { selectMessages } from '../states/selection.js';
import { historyOf, type Positioned } from '../store/history.js';
import type { Store } from '../store/store.js';
import type { Thread } from '../store/threads.js';
import { digestTurns } from './digest.js';
import { turnsOf } from './turns.js';

/** A message of the user's, as it is carried. */
export interface Said {
  record: MessageRecord;
  repliedTo?: string;
  /** What stands for it, if it is too long. */
  shortened?: string;
}

/** What goes around a state: the user's messages before it, and the turns after it. */
export interface Story {
  earlier: Said[];
  /** `work` is a digest, and empty where nothing happened or there was no room. */
  later: { said?: Said; work: string }[];
  messages: number;
  omitted: { messages: number; turns: number };
}

export interface StoryOptions {
  /** The last position of the thread that the state accounts for. */
  at: number;
  bytes: number;
  /** What a message costs as it will be written, and what a turn's digest costs beside its text. */
  sizeOf(said: Said): number;
  overhead: number;
}

const LATER_BYTES = 48_000;
/** Shortening is for pastes. A message of this size stays word for word, as long as three of them would fit. */
const TYPED_BYTES = 2000;

/** Over the budget it keeps the first message, the newest and the rules. */
export function storyOf(store: Store, thread: Thread, options: StoryOptions): Story {
  const { at, bytes: room, overhead } = options;
  const turns = turnsOf(historyOf(store, thread.key, { after: at }));
  const all = historyOf<MessageRecord>(store, thread.key, { tags: ['user'] });
  const whole = all.reduce((sum, { record }) => sum + bytesOf(record.text), 0) <= room * 0.75;
  const longest = whole ? Infinity : Math.max(room / 5, Math.min(TYPED_BYTES, room / 3));
  const messages = all.map((message) => {
    const said = saidOf(store, thread, message, longest);
    return { ...message, said, size: options.sizeOf(said) };
  });
  const wanted = messages.reduce((sum, { size }) => sum + size, 0);
  const bytes = Math.min(LATER_BYTES, Math.max(room * 0.25, room - wanted));
  const works = digestTurns(store, turns, { bytes, overhead, requests: false, detail: 'steps', cwd: thread.cwd });
  const kept = selectMessages(
    messages,
    works.reduce((left, work) => left - (work ? bytesOf(work) + overhead : 0), room),
    ({ record }) => record.text,
    ({ size }) => size,
  );
  const byKey = new Map(kept.map(({ key, said }) => [key, said]));
  const later = turns.map((turn, index) => ({ said: byKey.get(turn.request?.key ?? -1), work: works[index] ?? '' }));
  return {
    earlier: kept.filter(({ position }) => position <= at).map(({ said }) => said),
    later,
    messages: kept.length,
    omitted: {
      messages: all.length - kept.length,
      turns: turns.filter((turn, index) => turn.work.length > 0 && !works[index]).length,
    },
  };
}

function saidOf(store: Store, thread: Thread, { record, position }: Positioned<MessageRecord>, bytes: number): Said {
  const said = { record, repliedTo: repliedTo(store, record, { thread: thread.key, position }) };
  if (bytesOf(record.text) <= bytes) return said;
  return { ...said, shortened: shortened(folded(record).text, record, Math.max(120, bytes - 60)) };
}
