import { repliedTo } from '../../briefing/replies.js';
import { displayable } from '../../core/frame.js';
import { refOf, stateRef } from '../../core/ids.js';
import type { CommandRecord } from '../../core/records.js';
import { labelOf } from '../../core/state.js';
import { iso } from '../../core/time.js';
import { BYTES_PER_TOKEN, bytesOf, clip, oneLine } from '../../core/tokens.js';
import { filteredOutput } from '../../evidence/filtered.js';
import type { Freshness } from '../../evidence/freshness.js';
import { statusOf } from '../../evidence/outcome.js';
import type { FilterConfig } from '../../filters/config.js';
import { headlineOf } from '../../filters/excerpt.js';
import { placesOf } from '../../store/entries.js';
import { statesOf, type NumberedState } from '../../store/history.js';
import { keyOfRecord, tagOf, type Stored } from '../../store/records.js';
import type { Store } from '../../store/store.js';
import { threadByKey } from '../../store/threads.js';
import { chunksOf, searchableIn } from '../indexing/chunks.js';
import type { Searchable } from '../indexing/searchable.js';
import type { WeightedTerm } from '../rank/by-words.js';
import { foldedBest, weighEvidence, type Candidate, type Choice } from '../rank/candidates.js';
import type { Ranked } from '../rank/neighbours.js';
import type { Hit } from './hit.js';
import { beyond, matchingLines } from './passage.js';

export interface HitOptions extends Choice {
  terms: WeightedTerm[];
  passageBytes: number;
  /** Give the best results in the order in which they happened. */
  timeline: boolean;
  config?: FilterConfig;
}

const NOT_JUDGED: Freshness = { verdict: 'unknown', reason: 'only commands are judged' };

/** Turns the best of a ranking into results. */
export function hitsOf(store: Store, ranking: Ranked[], options: HitOptions): Hit[] {
  const candidates = foldedBest(store, ranking, options);
  weighEvidence(store, candidates, options);
  const states = new Map<number, NumberedState[]>();
  return [
    ...candidates.filter((each) => each.pinned),
    ...candidates.filter((each) => !each.pinned).sort((a, b) => b.score - a.score),
  ]
    .slice(0, options.limit)
    .sort((a, b) => (options.timeline ? byTime(a, b) : 0))
    .map((candidate) => {
      const { thread, position } = candidate.place;
      if (!states.has(thread)) states.set(thread, statesOf(store, thread));
      const next = candidate.place.live ? states.get(thread)?.find((each) => each.position >= position) : undefined;
      return hitOf(store, candidate, next ? labelOf(next) : describedIn(store, candidate.stored), options);
    });
}

/** The label of the state that a model's description is of. Of two that it compares, the newer. */
function describedIn(store: Store, { record }: Stored): string | null {
  const id = record.type === 'note' ? record.about?.at(-1) : undefined;
  const key = id === undefined ? undefined : keyOfRecord(store, id);
  if (id === undefined || key === undefined) return null;
  const [place] = placesOf(store, key);
  const placed = place && statesOf(store, place.thread).find(({ state }) => state.id === id);
  return placed ? labelOf(placed) : stateRef(id);
}

/** Within a thread position decides, since timestamps can step back. */
function byTime(a: Candidate, b: Candidate): number {
  if (a.place.thread === b.place.thread) return a.place.position - b.place.position;
  return (a.stored.record.at ?? 0) - (b.stored.record.at ?? 0) || a.key - b.key;
}

function hitOf(store: Store, candidate: Candidate, state: string | null, options: HitOptions): Hit {
  const { stored, place } = candidate;
  const { record } = stored;
  const { host, id } = threadByKey(store, place.thread);
  const hit: Hit = {
    ref: refOf(record),
    type: record.type,
    kind: tagOf(record),
    text: passageOf(store, candidate, options),
    at: iso(record.at),
    host,
    thread: id,
    externalId: record.externalId === undefined ? null : displayable(record.externalId),
    freshness: NOT_JUDGED,
    state,
    undone: !place.live,
  };
  if (record.type === 'message') return { ...hit, repliedTo: repliedTo(store, record, place) };
  if (record.type !== 'command' || !candidate.judged) return hit;

  const command = stored as Stored<CommandRecord>;
  const { freshness, rerun } = candidate.judged;
  const fixed = stored.failed && rerun?.passed === true;
  const outcome = {
    exitCode: record.exitCode,
    failed: stored.failed,
    status: statusOf(command),
    fixed,
    runs: candidate.runs,
  };
  return { ...hit, freshness, command: outcome };
}

function passageOf(store: Store, candidate: Candidate, options: HitOptions): string {
  const { stored, searchable = searchableIn(store, stored), chunk } = candidate;
  const { terms, passageBytes } = options;
  const head = oneLine(searchable.head, Math.min(300, passageBytes * 0.3));
  const body = searchable.body.trim();
  const isCommand = stored.record.type === 'command';
  // A message is worth reading whole; of an output or a summary, only the lines that matched.
  const room = (stored.record.type === 'message' ? 1 : 0.6) * passageBytes - bytesOf(head) - 1;
  let lines = [body];
  if (bytesOf(body) > room || (isCommand && body.split('\n', 6).length > 5)) {
    lines = isCommand
      ? outputLines(store, stored as Stored<CommandRecord>, { head, body }, room, options)
      : matchingLines(body, terms, room - 1);
    if (lines.length === 0) lines = [(!head && chunksOf(stored, searchable)[chunk ?? 0]) || body];
  }
  return clip([head, ...lines].filter(Boolean).join('\n'), passageBytes);
}

/** The lines that the query asks for. If it only names the command, what the filters make of the output. */
function outputLines(
  store: Store,
  stored: Stored<CommandRecord>,
  { head, body }: Searchable,
  room: number,
  { terms, config }: HitOptions,
): string[] {
  const headline = stored.failed ? headlineOf(body) : '';
  const asked = matchingLines(body, beyond(head, terms), Math.max(room / 2, room - bytesOf(headline) - 1));
  if (asked.length > 0) return [...new Set([...asked, headline])];
  const gist = filteredOutput(store, stored, { budget: Math.ceil(room / BYTES_PER_TOKEN), config }).text;
  if (stored.failed || matchingLines(gist, terms, room).length > 0) return [gist];
  // The word may be one that the command was looking for, on a line that the filters saw no reason to keep.
  return [...matchingLines(body, terms, room / 2).slice(0, 1), gist];
}
