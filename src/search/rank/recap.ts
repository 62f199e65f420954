import { readHistory, type Positioned } from '../../store/history.js';
import { recordsByKeys, type Stored } from '../../store/records.js';
import { keysInScope, type Scope } from '../../store/search.js';
import type { Store } from '../../store/store.js';
import { listStoredThreads, threadByKey } from '../../store/threads.js';
import { listLivePlaces } from '../../store/turns.js';
import { parseIntent } from '../query/intent.js';
import type { Ranked } from './neighbours.js';

/** Shorter messages, such as "ok" or "go on", are skipped. */
const MIN_CHARACTERS = 16;
const MAX_MESSAGES = 30;
const MAX_THREADS = 10;
/** A thread may start with a greeting, or with a request in parts. */
const OPENING_MESSAGES = 3;
/** How much a thread is about a subject is the sum of its best ones among so many matches. */
const [MAX_MATCHES, MATCHES_PER_THREAD] = [60, 10];
const NEARLY_AS_MUCH = 0.8;
/** Shares of the subject's words: one record of a thread must have the first, and its opening request the second. */
const [MENTIONS, NAMES] = [0.5, 0.99];
/** A longer request names many things. */
const MAX_OPENING_CHARACTERS = 400;

/** The records that show where work stands: each thread's last request, answer, plan, failure and summary. */
export function listRecap(store: Store, scope: Scope, wanted: number): number[] {
  return collectFromLatestThreads(store, scope, wanted, (thread) => {
    const { requests, answers, open } = readEnding(store, thread);
    return [
      ...requests.splice(0, 1),
      ...answers.splice(0, 1),
      ...open,
      ...readLast(store, thread, 'state', 1).filter(({ record }) => record.type === 'state' && record.kind === 'text'),
      ...[...requests, ...answers].sort((a, b) => b.position - a.position),
    ];
  });
}

/**
 * For "where did we leave off on X": puts the last answer, request and plan of the thread about X before its matches.
 * Undefined if no thread is about it.
 */
export function putEndingFirst(store: Store, ranking: Ranked[], scope: Scope): Ranked[] | undefined {
  const top = ranking.toSorted((a, b) => b.score - a.score).slice(0, MAX_MATCHES);
  // The question itself is already stored when the agent searches.
  const echoes = new Set(
    recordsByKeys(store, listKeys(top))
      .filter(asksForRecap)
      .map(({ key }) => key),
  );
  const matches = top.filter(({ key }) => !echoes.has(key));
  const thread = findThreadAbout(store, matches, scope);
  if (thread === undefined) return undefined;
  const { requests, answers, open } = readEnding(store, thread);
  const keys = listKeys([...answers.slice(0, 1), ...requests.slice(0, 1), ...open.filter(({ failed }) => !failed)]);
  const inside = keysInScope(store, keys, scope);
  if (inside.size === 0) return undefined;
  const ending = keys
    .filter((key) => inside.has(key))
    .map((key) => ({ key, score: top[0]?.score ?? 1, keepsPlace: true }));
  return [...ending, ...ranking.filter(({ key }) => !inside.has(key) && !echoes.has(key))];
}

function asksForRecap({ record }: Stored): boolean {
  return record.type === 'message' && record.role === 'user' && parseIntent(record.text).recap;
}

function listKeys(records: { key: number }[]): number[] {
  return records.map(({ key }) => key);
}

/**
 * Of the threads that have nearly the most on a subject, or were opened for it, the one that was active last. A mention
 * in passing does not count.
 */
function findThreadAbout(store: Store, matches: Ranked[], scope: Scope): number | undefined {
  const places = listLivePlaces(store, listKeys(matches), scope.threads);
  const byThread = new Map<number, Ranked[]>();
  for (const match of matches)
    for (const { thread } of places.filter((place) => place.key === match.key))
      byThread.set(thread, [...(byThread.get(thread) ?? []), match]);
  const threads = [...byThread]
    .filter(([, found]) => found.some((match) => covers(match, MENTIONS)))
    .map(([key, found]) => ({
      ...threadByKey(store, key),
      found,
      score: found.slice(0, MATCHES_PER_THREAD).reduce((sum, { score }) => sum + score, 0),
    }));
  const used = threads.filter(({ unused }) => !unused);
  const own = used.some(({ parent }) => !parent) ? used.filter(({ parent }) => !parent) : used;
  const least = NEARLY_AS_MUCH * Math.max(...own.map(({ score }) => score));
  return own
    .sort((a, b) => (b.activeAt ?? 0) - (a.activeAt ?? 0))
    .find(({ key, score, found }) => score >= least || opensWithSubject(store, key, found))?.key;
}

function opensWithSubject(store: Store, thread: number, matches: Ranked[]): boolean {
  return readHistory(store, thread, { tags: ['user'], limit: 1 }).some(
    ({ key, record }) =>
      record.type === 'message' &&
      record.text.length <= MAX_OPENING_CHARACTERS &&
      matches.some((match) => match.key === key && covers(match, NAMES)),
  );
}

function covers({ words }: Ranked, share: number): boolean {
  return (words?.coverage ?? 0) >= share;
}

/** A thread's last requests and answers, newest first, and its last plan and failure. */
function readEnding(store: Store, thread: number): Record<'requests' | 'answers' | 'open', Positioned[]> {
  const failures = readLast(store, thread, 'command', 5).filter((each) => each.failed);
  return {
    requests: readLast(store, thread, 'user', MAX_MESSAGES).filter(isInformative),
    answers: readLast(store, thread, 'assistant', MAX_MESSAGES).filter(isInformative),
    open: [...readLast(store, thread, 'plan', 1), ...failures.slice(0, 1)],
  };
}

function readLast(store: Store, thread: number, tag: string, limit: number): Positioned[] {
  return readHistory(store, thread, { tags: [tag], limit, last: true }).reverse();
}

/** The user's first messages in each thread, latest thread first. */
export function listOpening(store: Store, scope: Scope, wanted: number): number[] {
  return collectFromLatestThreads(store, scope, wanted, (thread) =>
    readHistory(store, thread, { tags: ['user'], limit: OPENING_MESSAGES }).filter(
      ({ record }) => record.type === 'message' && !parseIntent(record.text).opening,
    ),
  );
}

function collectFromLatestThreads(
  store: Store,
  scope: Scope,
  wanted: number,
  pick: (thread: number) => Positioned[],
): number[] {
  const chosen = scope.threads && new Set(scope.threads);
  const threads = listStoredThreads(store).filter((thread) => !thread.unused && (chosen?.has(thread.key) ?? true));
  const found = new Set<number>();
  for (const thread of threads.sort((a, b) => Number(!!a.parent) - Number(!!b.parent)).slice(0, MAX_THREADS)) {
    if (found.size >= wanted) break;
    const keys = pick(thread.key).map((each) => each.key);
    const inside = keysInScope(store, keys, scope);
    for (const key of keys) if (inside.has(key)) found.add(key);
  }
  return [...found];
}

/** Skips short messages, and the recap question itself, which is often the thread's last message. */
function isInformative({ record }: Positioned): boolean {
  return record.type === 'message' && record.text.length >= MIN_CHARACTERS && !parseIntent(record.text).recap;
}
