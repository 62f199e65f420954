import { describeProposal } from '../../briefing/replies.js';
import { sanitize } from '../../core/frame.js';
import { formatRef, stateRef } from '../../core/ids.js';
import type { CommandRecord } from '../../core/records.js';
import { formatStateLabel } from '../../core/state.js';
import { iso } from '../../core/time.js';
import { byteLength, BYTES_PER_TOKEN, clip, oneLine } from '../../core/tokens.js';
import { describeExitStatus } from '../../evidence/command-output.js';
import { filteredOutput } from '../../evidence/filtered.js';
import type { Freshness } from '../../evidence/freshness.js';
import type { FilterConfig } from '../../filters/config.js';
import { findHeadline } from '../../filters/excerpt.js';
import { listPlaces } from '../../store/entries.js';
import { readNumberedStates, type NumberedState } from '../../store/history.js';
import { keyOfRecord, recordTag, type Stored } from '../../store/records.js';
import type { Store } from '../../store/store.js';
import { threadByKey } from '../../store/threads.js';
import { buildChunks, readSearchable } from '../indexing/chunks.js';
import type { Searchable } from '../indexing/searchable.js';
import type { WeightedTerm } from '../rank/by-words.js';
import {
  compareByTime,
  takeBestGrouped,
  weighEvidence,
  type Candidate,
  type CandidateOptions,
} from '../rank/candidates.js';
import type { Ranked } from '../rank/neighbours.js';
import type { Hit } from './hit.js';
import { dropCommandTerms, matchingLines } from './passage.js';

export interface HitOptions extends CandidateOptions {
  terms: WeightedTerm[];
  passageBytes: number;
  /** Give the best results in the order in which they happened. */
  timeline: boolean;
  config?: FilterConfig;
}

const NOT_JUDGED: Freshness = { verdict: 'unknown', reason: 'only commands are judged' };

/** Turns the best of a ranking into results. */
export function buildHits(store: Store, ranking: Ranked[], options: HitOptions): Hit[] {
  const candidates = takeBestGrouped(store, ranking, options);
  weighEvidence(store, candidates, options);
  const states = new Map<number, NumberedState[]>();
  return [
    ...candidates.filter((each) => each.pinned),
    ...candidates.filter((each) => !each.pinned).sort((a, b) => b.score - a.score),
  ]
    .slice(0, options.limit)
    .sort((a, b) => (options.timeline ? compareByTime(a, b) : 0))
    .map((candidate) => {
      const { thread, position } = candidate.place;
      if (!states.has(thread)) states.set(thread, readNumberedStates(store, thread));
      const next = candidate.place.live ? states.get(thread)?.find((each) => each.position >= position) : undefined;
      const state = next ? formatStateLabel(next) : findDescribedState(store, candidate.stored);
      return buildHit(store, candidate, state, options);
    });
}

/** For a note that describes a state, that state's label. If the note compares two states, the newer one's. */
function findDescribedState(store: Store, { record }: Stored): string | null {
  const id = record.type === 'note' ? record.about?.at(-1) : undefined;
  const key = id === undefined ? undefined : keyOfRecord(store, id);
  if (id === undefined || key === undefined) return null;
  const [place] = listPlaces(store, key);
  const placed = place && readNumberedStates(store, place.thread).find(({ state }) => state.id === id);
  return placed ? formatStateLabel(placed) : stateRef(id);
}

function buildHit(store: Store, candidate: Candidate, state: string | null, options: HitOptions): Hit {
  const { stored, place } = candidate;
  const { record } = stored;
  const { host, id } = threadByKey(store, place.thread);
  const hit: Hit = {
    ref: formatRef(record),
    type: record.type,
    kind: recordTag(record),
    text: buildPassage(store, candidate, options),
    at: iso(record.at),
    host,
    thread: id,
    externalId: record.externalId === undefined ? null : sanitize(record.externalId),
    freshness: NOT_JUDGED,
    state,
    undone: !place.live,
  };
  if (record.type === 'message') return { ...hit, repliedTo: describeProposal(store, record, place) };
  if (record.type !== 'command' || !candidate.judged) return hit;

  const { freshness, rerun } = candidate.judged;
  const { failed } = stored;
  const status = describeExitStatus({ ...stored, record });
  const fixed = failed && rerun?.passed === true;
  return { ...hit, freshness, command: { exitCode: record.exitCode, failed, status, fixed, runs: candidate.runs } };
}

function buildPassage(store: Store, candidate: Candidate, options: HitOptions): string {
  const { stored, searchable = readSearchable(store, stored), chunk } = candidate;
  const { terms, passageBytes } = options;
  const head = oneLine(searchable.head, Math.min(300, passageBytes * 0.3));
  const body = searchable.body.trim();
  const isCommand = stored.record.type === 'command';
  // A message gets the whole budget. An output or a summary gets less, since only its matching lines are shown.
  const room = (stored.record.type === 'message' ? 1 : 0.6) * passageBytes - byteLength(head) - 1;
  let lines = [body];
  if (byteLength(body) > room || (isCommand && body.split('\n', 6).length > 5)) {
    lines = isCommand
      ? pickOutputLines(store, stored as Stored<CommandRecord>, { head, body }, room, options)
      : matchingLines(body, terms, room - 1);
    if (lines.length === 0) lines = [(!head && buildChunks(stored, searchable)[chunk ?? 0]) || body];
  }
  return clip([head, ...lines].filter(Boolean).join('\n'), passageBytes);
}

/** The output lines that match the query or, if the query only names the command, the filtered output. */
function pickOutputLines(
  store: Store,
  stored: Stored<CommandRecord>,
  { head, body }: Searchable,
  room: number,
  { terms, config }: HitOptions,
): string[] {
  const headline = stored.failed ? findHeadline(body) : '';
  const matching = matchingLines(
    body,
    dropCommandTerms(head, terms),
    Math.max(room / 2, room - byteLength(headline) - 1),
  );
  if (matching.length > 0) return [...new Set([...matching, headline])];
  const filtered = filteredOutput(store, stored, { budget: Math.ceil(room / BYTES_PER_TOKEN), config }).text;
  if (stored.failed || matchingLines(filtered, terms, room).length > 0) return [filtered];
  // The query may name what the command searched for, on a line that the filters cut.
  return [...matchingLines(body, terms, room / 2).slice(0, 1), filtered];
}
