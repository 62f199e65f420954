import { isAgentMessage, splitTurns } from '../../briefing/turns.js';
import { readHistory, type Positioned } from '../../store/history.js';
import type { Store } from '../../store/store.js';
import { threadByKey } from '../../store/threads.js';
import { findTurnSpan, type TurnSpan } from '../../store/turns.js';
import { readSearchable } from '../indexing/chunks.js';
import type { Searchable } from '../indexing/searchable.js';
import type { Candidate } from '../rank/candidates.js';
import type { Passage } from './hit.js';

/** A record that a result quotes. */
export interface Part extends Pick<Candidate, 'stored' | 'place' | 'searchable'> {
  relation: Passage['relation'];
  /** Its claim on the result's room. */
  weight: number;
  /** Set if the query found it. */
  match?: Candidate;
}

/** A result before its passages are cut. */
export interface Draft {
  parts: [Part & { match: Candidate }, ...Part[]];
  /** The turn's other matches. */
  more: Candidate[];
  turn?: TurnSpan;
  /** A later message on the same point. */
  later?: Part['stored'];
}

/** Gives the turn that a record is in. Records of one turn get the same object. */
export type TurnFinder = (candidate: Candidate) => TurnSpan | undefined;

/** Enough of a turn's end to look past what a host writes after the closing message. */
const TAIL = 6;
/** A second match in a turn is quoted if it scores this share of the first. */
const RUNNER_UP = 0.7;
/** Each passage's claim on the room of its result. The lowest is left out first. */
const ROOM = { lead: 1, askedRequest: 0.5, request: 0.25, matchedConclusion: 0.8, conclusion: 0.3, runnerUp: 0.35 };

/** A part's masked text, which is read only once. */
export function readPart(store: Store, part: Part): Searchable {
  part.searchable ??= part.match?.searchable ?? readSearchable(store, part.stored);
  return part.searchable;
}

export function createTurnFinder(store: Store): TurnFinder {
  const known: TurnSpan[] = [];
  const outside = new Set<number>();
  return ({ key, place: { thread, position, live }, stored: { record } }) => {
    // A summary, a pin or a bundle's text has a place in a thread, but is no part of the work around it.
    const isApart =
      record.type === 'state' || (record.type === 'note' && ['pin', 'relayed', 'answer'].includes(record.kind));
    if (!live || isApart || outside.has(key)) return undefined;
    const cached = known.find((turn) => turn.thread === thread && turn.start <= position && position < turn.end);
    const turn = cached ?? findTurnSpan(store, thread, position);
    if (!turn) outside.add(key);
    else if (!cached) known.push(turn);
    return turn;
  };
}

/** One turn's matches, best first. */
export type Matches = [Candidate, ...Candidate[]];

/** Groups matches, which are given best first, into the first `limit` turns. */
export function groupByTurn(store: Store, candidates: Candidate[], findTurn: TurnFinder, limit: number): Matches[] {
  const groups = new Map<TurnSpan | Candidate, Matches>();
  for (const candidate of candidates) {
    const turn = findTurn(candidate);
    const key = turn && !isPlainExchange(store, turn) ? turn : candidate;
    const group = groups.get(key);
    if (group) group.push(candidate);
    else if (groups.size < limit) groups.set(key, [candidate]);
  }
  return [...groups.values()];
}

/** The matches that a result may quote, other than its request and conclusion. A second output must be a failure's. */
export function listQuotable(matches: Matches): Candidate[] {
  const isWorthQuoting = ({ score, stored }: Candidate): boolean =>
    score >= RUNNER_UP * matches[0].score && (stored.record.type !== 'command' || stored.failed);
  return matches.filter((each, at) => at === 0 || isWorthQuoting(each));
}

/** Chooses what to quote of each turn. */
export function draftResults(store: Store, groups: Matches[], findTurn: TurnFinder): Draft[] {
  const drafts = groups.map((matches) => draftResult(store, matches, findTurn(matches[0])));
  const leads = new Set(drafts.map(({ parts }) => parts[0].stored.key));
  return drafts.map(({ parts: [lead, ...others], ...draft }) => ({
    ...draft,
    parts: [lead, ...others.filter(({ stored }) => !leads.has(stored.key))],
  }));
}

/**
 * A message and its reply in a file of plain records. In such a conversation either may be the answer, and the caller
 * tells them apart by the ids that it gave them, so they stay two results.
 */
function isPlainExchange(store: Store, { thread, start, end }: TurnSpan): boolean {
  return end - start === 2 && threadByKey(store, thread).kind === 'plain';
}

function draftResult(store: Store, matches: Matches, turn: TurnSpan | undefined): Draft {
  const [best] = matches;
  const toPart = (match: Candidate, weight: number): Draft['parts'][0] => ({
    stored: match.stored,
    place: match.place,
    relation: match === request ? 'request' : match === ending ? 'conclusion' : 'match',
    weight,
    match,
  });
  const conclusion = turn && readConclusion(store, turn);
  const request = matches.find(({ place }) => place.position === turn?.start);
  const ending = matches.find(({ key }) => key === conclusion?.key);
  // What the agent said on the way is often a guess, which its conclusion confirms or corrects.
  const isGuess = !best.keepsPlace && isAgentMessage({ ...best.stored, position: 0 });
  const lead = isGuess && ending ? ending : best;
  const parts: Draft['parts'] = [toPart(lead, lead === request && conclusion ? ROOM.askedRequest : ROOM.lead)];

  if (request && request !== lead) parts.push(toPart(request, ROOM.request));
  const runnerUp = listQuotable(matches).find((each) => each !== lead && each !== request && each !== ending);
  if (runnerUp) parts.push(toPart(runnerUp, ROOM.runnerUp));
  if (conclusion && ending !== lead && (ending || request || isGuess || lead.stored.failed)) {
    const weight = lead === request ? ROOM.lead : ending || request ? ROOM.matchedConclusion : ROOM.conclusion;
    const place = { ...lead.place, position: conclusion.position };
    parts.push({ stored: conclusion, place, relation: 'conclusion', weight, match: ending });
  }
  return { parts, more: matches.filter((each) => !parts.some(({ match }) => match === each)), turn };
}

/** The agent's closing message, if the turn has one. */
export function readConclusion(store: Store, { thread, start, end }: TurnSpan): Positioned | undefined {
  // The next request is read too: if it was typed into a tool's prompt, the agent had not finished.
  const tail = readHistory(store, thread, { after: start, before: end + 1, limit: TAIL, last: true });
  return splitTurns(tail, () => '').findLast(({ answer }) => answer)?.answer;
}
