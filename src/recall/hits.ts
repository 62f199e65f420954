import { displayable } from '../core/frame.js';
import { refOf } from '../core/ids.js';
import type { CommandRecord } from '../core/records.js';
import { labelOf } from '../core/state.js';
import { iso } from '../core/time.js';
import { bytesOf, BYTES_PER_TOKEN, clip, oneLine } from '../core/tokens.js';
import { filteredOutput } from '../evidence/filtered.js';
import { judge, type Judged, type TreeFor } from '../evidence/judge.js';
import { statusOf } from '../evidence/outcome.js';
import { repliedTo } from '../evidence/replies.js';
import type { Freshness } from '../evidence/freshness.js';
import { stepsOf } from '../filters/command-line.js';
import type { FilterConfig } from '../filters/config.js';
import { headlineOf } from '../filters/excerpt.js';
import { placesOf, type Place } from '../store/entries.js';
import { statesOf, type NumberedState } from '../store/history.js';
import { recordByKey, tagOf, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { threadByKey } from '../store/threads.js';
import type { WeightedTerm } from './by-words.js';
import { chunksOf, searchableIn } from './chunks.js';
import type { Hit } from './hit.js';
import { matchingLines } from './passage.js';
import type { Ranked } from './rank.js';
import type { Searchable } from './searchable.js';

export interface HitOptions {
  terms: WeightedTerm[];
  threads: number[] | null;
  limit: number;
  passageBytes: number;
  /** Give the best results in the order in which they happened. */
  timeline: boolean;
  treeFor: TreeFor;
  config?: FilterConfig;
}

interface Candidate extends Ranked {
  stored: Stored;
  place: Place;
  searchable: Searchable;
  runs: number;
  judged?: Judged;
}

const UNDONE_SHARE = 0.5;
const NOT_JUDGED: Freshness = { verdict: 'unknown', reason: 'only commands are judged' };

/** Turns the best of a ranking into results. Runs of one command that ended alike count as one: the newest. */
export function hitsOf(store: Store, ranking: Ranked[], options: HitOptions): Hit[] {
  const groups = new Map<string | number, Candidate>();
  for (const ranked of ranking.slice(0, options.limit + 200)) {
    if (groups.size >= 2 * options.limit + 5) break;
    const candidate = candidateOf(store, ranked, options.threads);
    const key = foldingKey(candidate);
    const known = groups.get(key);
    const newer = !known || (candidate.stored.record.at ?? 0) > (known.stored.record.at ?? 0);
    groups.set(key, {
      ...(newer ? candidate : known),
      score: known?.score ?? candidate.score,
      runs: (known?.runs ?? 0) + 1,
    });
  }
  for (const candidate of groups.values()) weighEvidence(store, candidate, options.treeFor);
  const states = new Map<number, NumberedState[]>();
  return [...groups.values()]
    .sort((a, b) => b.score - a.score)
    .slice(0, options.limit)
    .sort((a, b) => (options.timeline ? byTime(a, b) : 0))
    .map((candidate) => {
      const { thread, position } = candidate.place;
      if (!states.has(thread)) states.set(thread, statesOf(store, thread));
      const next = candidate.place.live ? states.get(thread)?.find((each) => each.position >= position) : undefined;
      return hitOf(store, candidate, next ? labelOf(next) : null, options);
    });
}

/** Within a thread position decides, since timestamps can step back. */
function byTime(a: Candidate, b: Candidate): number {
  if (a.place.thread === b.place.thread) return a.place.position - b.place.position;
  return (a.stored.record.at ?? 0) - (b.stored.record.at ?? 0) || a.key - b.key;
}

function candidateOf(store: Store, ranked: Ranked, threads: number[] | null): Candidate {
  const stored = recordByKey(store, ranked.key);
  const place = placesOf(store, ranked.key).find((each) => threads?.includes(each.thread) ?? true) as Place;
  const score = ranked.score * (place.live ? 1 : UNDONE_SHARE);
  return { ...ranked, score, stored, place, searchable: searchableIn(store, stored), runs: 1 };
}

/** A failure that nothing has put right matters most, and a pass that was overtaken least. */
function weighEvidence(store: Store, candidate: Candidate, treeFor: TreeFor): void {
  const { stored, place, searchable } = candidate;
  if (stored.record.type !== 'command') return;
  candidate.judged = judge(store, stored as Stored<CommandRecord>, place, searchable.body, treeFor);
  if (candidate.judged.rerun) candidate.score *= stored.failed ? 0.85 : 0.6;
  else if (stored.failed) candidate.score *= 1.2;
}

function foldingKey({ stored: { key, record, failed }, searchable, place }: Candidate): string | number {
  if (record.type !== 'command') return key;
  const steps = stepsOf(record.command);
  // Timings differ from run to run; other numbers may be the very difference.
  const ending = searchable.body.replace(/\b(?:\d{1,9}\.\d{1,9}|\d{1,9} ?m?s\b|0x[\da-f]+)/g, '0');
  return JSON.stringify([
    place.thread,
    place.live,
    steps.length > 0 ? steps : record.command,
    record.exitCode,
    failed,
    ending,
  ]);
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

function passageOf(
  store: Store,
  { stored, searchable, chunk }: Candidate,
  { terms, passageBytes, config }: HitOptions,
): string {
  const head = oneLine(searchable.head, Math.min(300, passageBytes * 0.3));
  const body = searchable.body.trim();
  const isCommand = stored.record.type === 'command';
  // A message is worth reading whole; of an output or a summary, only the lines that matched.
  const room = (stored.record.type === 'message' ? 1 : 0.6) * passageBytes - bytesOf(head) - 1;
  let lines = [body];
  if (bytesOf(body) > room || (isCommand && body.split('\n', 6).length > 5)) {
    const headline = isCommand && stored.failed ? headlineOf(body) : '';
    const matching = matchingLines(body, terms, Math.max(room / 2, room - bytesOf(headline) - 1));
    if (matching.length > 0) lines = [...new Set([...matching, headline])];
    else
      lines = isCommand
        ? [
            filteredOutput(store, stored as Stored<CommandRecord>, {
              budget: Math.ceil(room / BYTES_PER_TOKEN),
              config,
            }).text,
          ]
        : [(!head && chunksOf(stored, searchable)[chunk ?? 0]) || body];
  }
  return clip([head, ...lines].filter(Boolean).join('\n'), passageBytes);
}
