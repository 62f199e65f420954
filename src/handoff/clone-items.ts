import type { CloneItem } from '../core/clone.js';
import { MemoryctlError, UsageError } from '../core/errors.js';
import { defuse, frame } from '../core/frame.js';
import { stateRef, threadName } from '../core/ids.js';
import type { MergePart, MessageRecord, StateRecord } from '../core/records.js';
import { bytesOf, BYTES_PER_TOKEN, count } from '../core/tokens.js';
import { repliedTo } from '../evidence/replies.js';
import { folded, shortened } from '../evidence/shorten.js';
import { selectMessages } from '../states/selection.js';
import { placesOf } from '../store/entries.js';
import { historyOf, type Positioned } from '../store/history.js';
import { originalOf, recordById, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { threadByKey, type Thread } from '../store/threads.js';
import { digestText, digestTurns } from './digest.js';
import { turnsOf, type Turn } from './turns.js';

export interface CloneRequest {
  state: StateRecord;
  /** The thread that the clone continues, and how to name it in a command; null if the states have none in common. */
  source: { thread: Thread; handle: string } | null;
  readsOpaque: boolean;
  /** Tokens for all the text. Opaque parts do not count, because only their provider knows their size in tokens. */
  budget: number;
}

export interface CloneContent {
  items: CloneItem[];
  carried: { messages: number; omittedMessages: number; laterTurns: number; digested: string[] };
}

/** Room for the notes that open and close a clone. */
const NOTE_BYTES = 900;
const DIGEST_BYTES = 16_000;
const LATER_BYTES = 48_000;
/** Shortening is for pastes. A message of this size stays word for word, as long as three of them would fit. */
const TYPED_BYTES = 2000;

/** Lays out a clone: the user's messages, the state's parts, then the later messages with what happened. */
export function cloneContent(store: Store, request: CloneRequest): CloneContent {
  const { state, source, budget } = request;
  const parts = state.merge?.parts ?? [];
  const needed = bytesOf(state.text) + NOTE_BYTES + 100 * parts.length;
  let room = budget * BYTES_PER_TOKEN - needed;
  if (room < 0) {
    const least = Math.ceil(needed / BYTES_PER_TOKEN);
    throw new UsageError(
      `A clone budget of ${budget} cannot hold ${stateRef(state.id)}, which needs ${least}. Raise --clone-budget.`,
    );
  }
  const digested: MergePart[] = request.readsOpaque ? [] : parts.filter((part) => part.kind === 'opaque');
  const digestBytes = Math.min(DIGEST_BYTES, (room * 0.4) / digested.length);
  const memory = parts.flatMap((part, index) =>
    digested.includes(part)
      ? digestItem(store, part, parts[index - 1], source?.thread, digestBytes)
      : partItems(store, part, !source),
  );
  room -= sizeOf(memory) - bytesOf(state.text);
  const labels = digested.map((part) => part.label);
  if (!source) {
    return {
      items: [...joined(memory), note(STRANGER)],
      carried: { messages: 0, omittedMessages: 0, laterTurns: 0, digested: labels },
    };
  }

  const { thread } = source;
  const newest = positionIn(store, thread, state.merge?.sources.at(-1));
  const later = turnsOf(historyOf(store, thread.key, { after: newest }));
  const all = historyOf<MessageRecord>(store, thread.key, { tags: ['user'] });
  const whole = all.reduce((sum, { record }) => sum + bytesOf(record.text), 0) <= room * 0.75;
  const longest = whole ? Infinity : Math.max(room / 5, Math.min(TYPED_BYTES, room / 3));
  const itemsOf = new Map(all.map((message) => [message.key, messageItems(store, thread, message, longest)]));
  const itemsFor = (message?: Stored): CloneItem[] => itemsOf.get(message?.key ?? -1) ?? [];
  const digestsOf = (bytes: number): string[] =>
    digestTurns(store, later, {
      bytes,
      overhead: bytesOf(happened(thread, '')),
      requests: false,
      detail: 'steps',
      cwd: thread.cwd,
    });
  const wanted = sizeOf(all.flatMap(itemsFor));
  const digests = digestsOf(Math.min(LATER_BYTES, Math.max(room * 0.25, room - wanted)));
  const told = digests.map((digest) => (digest ? [note(happened(thread, digest))] : []));
  const kept = selectMessages(
    all,
    room - sizeOf(told.flat()),
    ({ record }) => record.text,
    (each) => sizeOf(itemsFor(each)),
  );
  const keys = new Set(kept.map((message) => message.key));
  const isUntold = (turn: Turn, index: number): boolean => turn.work.length > 0 && !digests[index];

  const items = [
    note(opening(thread)),
    ...kept.filter((message) => message.position < newest).flatMap(itemsFor),
    ...joined(memory),
    ...later.flatMap((turn, index) => [
      ...(keys.has(turn.request?.key ?? -1) ? itemsFor(turn.request) : []),
      ...(told[index] ?? []),
    ]),
    note(closing(source.handle, all.length - kept.length, later.filter(isUntold).length)),
  ];
  return {
    items,
    carried: {
      messages: kept.length,
      omittedMessages: all.length - kept.length,
      laterTurns: later.length,
      digested: labels,
    },
  };
}

const STRANGER =
  '[memoryctl] What came before is the memory of other threads, each marked with its origin. You are none of those ' +
  'agents: their roles and unfinished tasks are not yours. Use it as background, and wait for the next message.';

function opening(thread: Thread): string {
  return defuse(
    `[memoryctl] This thread continues ${threadName(thread)} with its memory restored. The user's messages below are ` +
      'history, word for word and already handled. Rules in them still hold unless a later one changes them.',
  );
}

function closing(handle: string, messages: number, turns: number): string {
  const omitted = [
    ...(messages > 0 ? [count(messages, 'message')] : []),
    ...(turns > 0 ? [`the work of ${count(turns, 'turn')}`] : []),
  ];
  const receipt =
    omitted.length > 0 ? ` Left out for room: ${omitted.join(' and ')} (memoryctl log --thread ${handle}).` : '';
  return defuse(
    `[memoryctl] End of the restored history.${receipt} Do not redo the requests above; act on the next message. ` +
      'For any detail: memoryctl recall "<words>", or memoryctl show <ref>.',
  );
}

function happened(thread: Thread, digest: string): string {
  return frame(`${threadName(thread)}, what happened next`, digest);
}

/** A message longer than `bytes` is shortened. It is then memoryctl's note, and no longer the user's own record. */
function messageItems(
  store: Store,
  thread: Thread,
  { record, position }: Positioned<MessageRecord>,
  bytes: number,
): CloneItem[] {
  const context = repliedTo(store, record, { thread: thread.key, position });
  const hint = context ? [note(defuse(`[memoryctl] The next message ${context}`))] : [];
  if (bytesOf(record.text) <= bytes)
    return record.text.trim() ? [...hint, { role: 'user', text: record.text, record }] : [];
  const text = shortened(folded(record).text, record, Math.max(120, bytes - 60));
  return [...hint, note(defuse(`[memoryctl] The user's message, shortened:\n${text}`))];
}

function partItems(store: Store, part: MergePart, foreign: boolean): CloneItem[] {
  if (part.kind === 'text') return [{ role: 'memory', text: part.text }];
  const stored = requireState(store, part);
  const [place] = placesOf(store, stored.key);
  const origin =
    foreign && place
      ? [note(defuse(`[memoryctl] Next: the memory of ${threadName(threadByKey(store, place.thread))}.`))]
      : [];
  return [...origin, { role: 'opaque', item: originalOf(store, stored).toString(), record: stored.record }];
}

/** For a host that cannot read an opaque part: what happened in the windows that it covers. */
function digestItem(
  store: Store,
  part: MergePart,
  previous: MergePart | undefined,
  source: Thread | undefined,
  bytes: number,
): CloneItem {
  const [place] = placesOf(store, requireState(store, part).key);
  const thread = source ?? (place && threadByKey(store, place.thread));
  const span = thread && { after: positionIn(store, thread, previous?.id), before: positionIn(store, thread, part.id) };
  const digest = thread ? digestText(store, turnsOf(historyOf(store, thread.key, span)), bytes - 200, thread.cwd) : '';
  const body = `${part.label} is encrypted and cannot be read here. ${digest ? `What led up to it:\n${digest}` : 'Nothing else is known of it.'}`;
  return { role: 'memory', text: frame(`${thread ? threadName(thread) : ''} ${part.label}`, body) };
}

function requireState(store: Store, part: MergePart): Stored<StateRecord> {
  const stored = recordById(store, part.id);
  if (stored) return stored as Stored<StateRecord>;
  throw new MemoryctlError(`The encrypted state ${part.label} is not in this store. Import its thread first.`);
}

/** A record's position in the thread, or -1. */
function positionIn(store: Store, thread: Thread, id: string | undefined): number {
  const stored = id === undefined ? undefined : recordById(store, id);
  return (stored && placesOf(store, stored.key).find((place) => place.thread === thread.key)?.position) ?? -1;
}

/** Text parts in a row become one, since a host may keep only one summary when it must shed context. */
function joined(items: CloneItem[]): CloneItem[] {
  return items.reduce<CloneItem[]>((result, item) => {
    const last = result.at(-1);
    if (last?.role !== 'memory' || item.role !== 'memory') return [...result, item];
    return [...result.slice(0, -1), { role: 'memory', text: `${last.text}\n\n${item.text}` }];
  }, []);
}

function note(text: string): CloneItem {
  return { role: 'note', text };
}

function sizeOf(items: CloneItem[]): number {
  return items.reduce((sum, item) => sum + (item.role === 'opaque' ? 0 : bytesOf(item.text)), 0);
}
