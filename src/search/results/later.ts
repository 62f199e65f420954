/** Finds what a later turn said on a result's point, so that a fact which has changed is not shown alone. */
import { readHistory } from '../../store/history.js';
import { recordByKey, type Stored } from '../../store/records.js';
import type { Store } from '../../store/store.js';
import { threadByKey } from '../../store/threads.js';
import { findTurnSpan, listLivePlaces, type PlacedKey } from '../../store/turns.js';
import { readSearchable } from '../indexing/chunks.js';
import type { Ranked } from '../rank/neighbours.js';
import { weighMarks, type Marker } from './marks.js';
import { rankSentences } from './passage.js';
import { readConclusion, type Draft, type Part } from './turns.js';

type Later = Pick<Part, 'stored' | 'place'>;

/** A sentence, with the weight of the query's terms that it has. */
interface Statement {
  text: string;
  weight: number;
}

export interface LaterOptions {
  ranking: Ranked[];
  threads: number[] | null;
  mark: Marker;
  /** The weight of all the query's terms. */
  whole: number;
}

const MAX_RANKED = 60;
/** How many of a thread's next requests are read, and how many entries away they may be. */
const [MAX_REQUESTS, REACH] = [30, 1000];
const MAX_ORDER_CHARACTERS = 200;
const ROOM = 0.5;
/** A result states the point that was asked about if one of its sentences has this share of the query. */
const ON_THE_POINT = 0.5;
/** The share of that sentence's terms that must recur: in a short request of the same thread, and in any other message. */
const [IN_ORDER, IN_MESSAGE] = [0.3, 0.9];
const CHANGE =
  /\b(?:revert(?:ed)?|undo|undid|roll(?:ed)? back|instead|no longer|any ?more|replaced?|renamed?|switch(?:ed)?|(?:changed?|moved?|set|raised?|lower(?:ed)?|bump(?:ed)?)\b.{0,60} to|removed?|drop(?:ped)?|(?:is|are) now|now (?:is|are|uses?))\b/i;
/** A request that takes back the turn before it, which it need not name. */
const CORRECTION = /^(?:\w+,? )?(?:actually|revert|undo|scratch that)\b|^no[,.!] .*\b(?:use|make|not)\b|\binstead\W*$/i;
/** Such as `Redis` inside a sentence, `maxAge`, `max_age` and `8080`. */
const NAME = /(?<=[a-z,] )[A-Z][A-Za-z\d]{2,}|\b[a-z]+(?:[A-Z]|_)\w+|\b\d{2,}\b/g;

/** Sets `later` on each result that has such a message, and quotes it unless a result does already. */
export function addLaterTurns(store: Store, drafts: Draft[], options: LaterOptions): void {
  const { ranking, threads, mark, whole } = options;
  const keys = ranking.slice(0, MAX_RANKED).map(({ key }) => key);
  const messages = listLivePlaces(store, keys, threads)
    .filter(({ tag }) => tag === 'user' || tag === 'assistant')
    .sort((a, b) => (b.at ?? 0) - (a.at ?? 0) || b.position - a.position);
  const statements = new Map<number, Statement[]>();
  const readStatements = (key: number): Statement[] => {
    if (!statements.has(key)) statements.set(key, listStatements(store, recordByKey(store, key), mark));
    return statements.get(key) ?? [];
  };
  for (const draft of drafts) {
    // A command has a freshness verdict instead, and a pin says itself whether it was replaced.
    const stated = draft.parts.filter(
      ({ stored: { record } }) =>
        record.type !== 'command' && !(record.type === 'note' && ['pin', 'edit', 'tool'].includes(record.kind)),
    );
    const points = stated.flatMap(({ stored }) => readStatements(stored.key).slice(0, 1));
    const weight = Math.max(0, ...points.map((point) => point.weight));
    if (weight === 0 || weight < ON_THE_POINT * whole || !draft.parts[0].place.live) continue;
    const saysChange = (place: PlacedKey): boolean =>
      readStatements(place.key).some((each) => each.weight >= IN_MESSAGE * weight && CHANGE.test(each.text)) &&
      !isMidTurn(store, place);
    const message = listLaterPlaces(store, draft, messages).find(saysChange);
    const later = message
      ? {
          stored: recordByKey(store, message.key),
          place: { thread: message.thread, position: message.position, live: 1 },
        }
      : findOrder(store, draft, { text: points.map(({ text }) => text).join('\n'), weight }, mark);
    if (!later) continue;
    draft.later = later.stored;
    const isQuoted = drafts.some(({ parts }) => parts.some(({ stored }) => stored.key === later.stored.key));
    if (!isQuoted) draft.parts.push({ ...later, relation: 'later', weight: ROOM });
  }
}

/** The places in a later turn of the result's thread, or later in another thread of the same folder. */
function listLaterPlaces(store: Store, { parts, turn }: Draft, places: PlacedKey[]): PlacedKey[] {
  const [{ stored, place }] = parts;
  const { cwd } = threadByKey(store, place.thread);
  return places
    .filter(({ key }) => !parts.some((part) => part.stored.key === key))
    .filter(({ thread, position, at }) =>
      thread === place.thread
        ? position >= (turn?.end ?? place.position + 1)
        : (at ?? 0) > (stored.record.at ?? Infinity) && threadByKey(store, thread).cwd === cwd,
    );
}

/** Whether the agent went on after this message, which then tells what it is about to try. */
function isMidTurn(store: Store, { key, tag, thread, position }: PlacedKey): boolean {
  const turn = tag === 'assistant' ? findTurnSpan(store, thread, position) : undefined;
  return turn !== undefined && readConclusion(store, turn)?.key !== key;
}

/** The last short request in the thread that orders a change of the point, by the query's words or by a name in it. */
function findOrder(store: Store, { turn }: Draft, point: Statement, mark: Marker): Later | undefined {
  if (!turn) return undefined;
  const { thread, end } = turn;
  const names = new Set(point.text.match(NAME)?.map((name) => name.toLowerCase()));
  const isOnThePoint = (text: string): boolean =>
    weighMarks(mark(text)) >= IN_ORDER * point.weight ||
    text
      .toLowerCase()
      .split(/\W+/)
      .some((word) => names.has(word));
  const requests = readHistory(store, thread, {
    after: end - 1,
    before: end + REACH,
    tags: ['user'],
    limit: MAX_REQUESTS,
  });
  const order = requests.findLast(({ record, position }) => {
    if (record.type !== 'message' || record.text.length > MAX_ORDER_CHARACTERS) return false;
    return (
      (position === end && CORRECTION.test(record.text.trim())) ||
      (CHANGE.test(record.text) && isOnThePoint(record.text))
    );
  });
  return order && { stored: order, place: { thread, position: order.position, live: 1 } };
}

/** The sentences of a record that have the query's terms, the heaviest first. */
function listStatements(store: Store, stored: Stored, mark: Marker): Statement[] {
  const { body } = readSearchable(store, stored);
  return rankSentences(body, mark(body)).map(({ at, end, weight }) => ({ text: body.slice(at, end), weight }));
}
