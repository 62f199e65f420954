/** Finds a later turn that changed a result's point, so that the old fact is not shown alone. */
import { sanitize } from '../../core/frame.js';
import { recordByKey } from '../../store/records.js';
import { isMessage, readTexts } from '../../store/search.js';
import type { Store } from '../../store/store.js';
import { threadByKey } from '../../store/threads.js';
import { findTurnSpan, listLivePlaces, listRequests, type PlacedKey } from '../../store/turns.js';
import type { WeightedTerm } from '../rank/by-words.js';
import type { Ranked } from '../rank/neighbours.js';
import { findChange, findOrderedChange, isCorrection, mayTellOfChange, mentionsChange } from './changes.js';
import { markTerms, weighMarks, weighQuery, type Marker } from './marks.js';
import { rankSentences } from './passage.js';
import { readConclusion, readPart, type Draft, type Part } from './turns.js';

type Later = Pick<Part, 'stored' | 'place'>;

/** A sentence, with the weight of the query's terms that it has. */
interface Statement {
  text: string;
  weight: number;
}

const MAX_RANKED = 60;
/** How many of a thread's next requests are read, and how many entries away they may be. */
const [MAX_REQUESTS, REACH] = [30, 500];
const MAX_ORDER_CHARACTERS = 200;
const ROOM = 0.5;
/** A result states the point that was asked about if one of its sentences has this share of the query. */
const ON_THE_POINT = 0.5;
/** The share of that sentence's terms which a change must name: in a short request, and in any other message. */
const [IN_ORDER, IN_MESSAGE] = [0.3, 0.9];
/** Such as `Redis` inside a sentence, `maxAge`, `max_age` and `8080`. */
const NAME = /(?<=[a-z,] )[A-Z][A-Za-z\d]{2,}|\b[a-z]+(?:[A-Z]|_)\w+|\b\d{2,}\b/g;
/** The notes that state facts. A command has a freshness verdict instead, and a pin says if it was replaced. */
const STATING_NOTES = ['plan', 'report', 'task'];

/** Sets `later` on each result that has such a message, and quotes it unless a result does already. */
export function addLaterTurns(
  store: Store,
  drafts: Draft[],
  { ranking, terms }: { ranking: Ranked[]; terms: WeightedTerm[] },
  threads: number[] | null,
): void {
  // One plain word is a topic, of which many things are true at once.
  if (terms.length < 2 && !terms[0]?.identifier) return;
  const [mark, whole] = [markTerms(terms), weighQuery(terms)];
  const keys = ranking.slice(0, MAX_RANKED).map(({ key }) => key);
  const messages = listLivePlaces(store, keys, threads)
    .filter(isMessage)
    .sort((a, b) => (b.at ?? 0) - (a.at ?? 0) || b.position - a.position);
  const texts = readTexts(
    store,
    messages.map(({ key }) => key),
  );
  const changes = new Map(texts.filter(([, text]) => mayTellOfChange(text)));
  const changePlaces = messages.filter(({ key }) => changes.has(key));
  for (const draft of drafts) {
    const laterPlaces = listLaterPlaces(store, draft, changePlaces);
    const point = draft.turn || laterPlaces.length > 0 ? findPoint(store, draft, mark) : undefined;
    if (!point || point.weight < ON_THE_POINT * whole) continue;
    const own = draft.parts[0].place.thread;
    const changing = laterPlaces.find(
      (place) =>
        weighChangedTerms(changes.get(place.key) ?? '', mark) >=
          IN_MESSAGE * (place.thread === own ? point.weight : whole) && !isMidTurn(store, place),
    );
    // If the result tells of a change itself, a later message that does is most often about the same one.
    const message = changing && !mentionsChange(point.text) ? changing : undefined;
    const later = message
      ? { stored: recordByKey(store, message.key), place: { ...message, live: 1 } }
      : findOrder(store, draft, point, mark);
    if (!later) continue;
    draft.later = later.stored;
    const isQuoted = drafts.some(({ parts }) => parts.some(({ stored }) => stored.key === later.stored.key));
    if (!isQuoted) draft.parts.push({ ...later, relation: 'later', weight: ROOM });
  }
}

/** The result's sentence that has most of the query; with its equals, if it has any. */
function findPoint(store: Store, { parts }: Draft, mark: Marker): Statement | undefined {
  const statements = parts.flatMap((part) => {
    const { record } = part.stored;
    if (
      !part.place.live ||
      record.type === 'command' ||
      (record.type === 'note' && !STATING_NOTES.includes(record.kind))
    )
      return [];
    const { body } = readPart(store, part);
    const [best] = rankSentences(body, mark(body));
    return best ? [{ text: body.slice(best.at, best.end), weight: best.weight }] : [];
  });
  const weight = Math.max(0, ...statements.map((each) => each.weight));
  const texts = statements.filter((each) => each.weight === weight).map(({ text }) => text);
  return weight > 0 ? { text: texts.join('\n'), weight } : undefined;
}

/** The most of the query that a message says was changed. */
function weighChangedTerms(message: string, mark: Marker): number {
  const weigh = (text: string): number =>
    Math.max(
      0,
      ...rankSentences(text, mark(text)).map(({ at, end }) => weighMarks(mark(findChange(text.slice(at, end)) ?? ''))),
    );
  // Masking is slow, and few messages need it.
  return weigh(message) > 0 ? weigh(sanitize(message)) : 0;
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
  const order = listRequests(store, { thread, from: end, until: end + REACH, limit: MAX_REQUESTS }).findLast(
    ({ text, position }) =>
      text.length <= MAX_ORDER_CHARACTERS &&
      ((position === end && isCorrection(text)) || isOnThePoint(findOrderedChange(sanitize(text)) ?? '')),
  );
  return order && { stored: recordByKey(store, order.key), place: { thread, position: order.position, live: 1 } };
}
