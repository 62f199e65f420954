import type { CommandRecord } from '../../core/records.js';
import { judge, type Judged, type TreeFor } from '../../evidence/judge.js';
import { placesOf, type Place } from '../../store/entries.js';
import { originalSize, recordByKey, type Stored } from '../../store/records.js';
import type { Store } from '../../store/store.js';
import { threadByKey } from '../../store/threads.js';
import { searchableIn } from '../indexing/chunks.js';
import type { Searchable } from '../indexing/searchable.js';
import type { Intent } from '../query/intent.js';
import type { Ranked } from './neighbours.js';
import { endingOf } from './repeats.js';

export interface Choice {
  threads: number[] | null;
  limit: number;
  outcome: Intent['outcome'];
  treeFor: TreeFor;
}

/** A ranked record that may become a result. */
export interface Candidate extends Ranked {
  stored: Stored;
  place: Place;
  /** Once `searchableOf` has read it. */
  searchable?: Searchable;
  runs: number;
  judged?: Judged;
}

const COMPARED_BYTES = 256 << 10;
const UNDONE_SHARE = 0.5;
const SUPERSEDED_SHARE = 0.7;
const OPEN_FAILURE_SHARE = 1.1;
/** For a command that ended as the question says. */
const OUTCOME_SHARE = 1.3;

/** The best of a ranking, in its order. Runs of one command that ended alike count as one: the newest. So do the versions of a plan. */
export function foldedBest(store: Store, ranking: Ranked[], { threads, limit }: Choice): Candidate[] {
  const groups = new Map<string | number, Candidate>();
  const foldingKey = foldingKeys(store);
  for (const ranked of ranking) {
    // Weighing the evidence reorders those that are not pinned, so more of them are needed.
    if (groups.size >= (ranked.pinned ? limit + 2 : 2 * limit + 5)) break;
    const candidate = candidateOf(store, ranked, threads);
    if (!candidate) continue;
    const key = foldingKey(candidate);
    const known = groups.get(key);
    const { score, pinned } = known ?? candidate;
    groups.set(key, {
      ...(known && !isNewer(candidate, known) ? known : candidate),
      score,
      pinned,
      runs: (known?.runs ?? 0) + 1,
    });
  }
  return [...groups.values()];
}

/** A failure that nothing has put right matters most, and a run that was overtaken least. */
export function weighEvidence(store: Store, candidates: Candidate[], { outcome, treeFor }: Choice): void {
  const commands = candidates.filter((each) => each.stored.record.type === 'command');
  const matched = new Map(commands.map((each) => [each.key, each.score]));
  for (const each of commands) {
    const { stored, place } = each;
    each.judged = judge(store, stored as Stored<CommandRecord>, place, searchableOf(store, each).body, treeFor);
    if (outcome && stored[outcome]) each.score *= OUTCOME_SHARE;
    if (each.judged.rerun && !each.timely) each.score *= SUPERSEDED_SHARE;
    else if (stored.failed) each.score *= OPEN_FAILURE_SHARE;
  }
  // A run stays below the one that superseded it, unless the query is about what only the earlier one shows.
  for (const each of commands) {
    const later = commands.find((other) => other.key === each.judged?.rerun?.key);
    if (!later || each.timely || (outcome && each.stored[outcome] && !later.stored[outcome])) continue;
    const holdsAsMuch = (later.words?.held.length ?? 0) >= (each.words?.held.length ?? 0);
    if (holdsAsMuch && (each.words || (matched.get(later.key) ?? 0) >= SUPERSEDED_SHARE * (matched.get(each.key) ?? 0)))
      [later.score, each.score] = [Math.max(later.score, each.score), 0.99 * Math.min(later.score, each.score)];
  }
}

/** Undefined for a record that another process has just removed. */
function candidateOf(store: Store, ranked: Ranked, threads: number[] | null): Candidate | undefined {
  const place = placesOf(store, ranked.key).find((each) => threads?.includes(each.thread) ?? true);
  if (!place) return undefined;
  const stored = recordByKey(store, ranked.key);
  const standing = place.live ? {} : { score: ranked.score * UNDONE_SHARE, pinned: false };
  return { ...ranked, ...standing, stored, place, runs: 1 };
}

/**
 * Gives equal keys to runs that ended alike. One failure is the same in every thread of its folder. Once much output
 * has been read, a run is taken to be like an earlier one of the same command, exit code and size.
 */
function foldingKeys(store: Store): (candidate: Candidate) => string | number {
  const read: { run: string; bytes: number; key: string }[] = [];
  let room = COMPARED_BYTES;
  return (candidate) => {
    const { stored, place } = candidate;
    const { record, failed } = stored;
    // A plan or a goal is stored whole at each change.
    if (record.type === 'note' && record.status)
      return `${record.kind} ${place.thread} ${place.live} ${record.text.split('\n', 1)[0]}`;
    if (record.type !== 'command') return stored.key;
    const where = `${failed ? (record.cwd ?? threadByKey(store, place.thread).cwd) : place.thread} ${place.live}`;
    const [run, bytes] = [`${where} ${record.exitCode} ${failed} ${record.command}`, originalSize(store, stored)];
    const like =
      room > 0 ? undefined : read.find((each) => each.run === run && Math.abs(each.bytes - bytes) <= bytes / 200);
    if (like) return like.key;
    room -= bytes;
    const key = `${where} ${endingOf(record, failed, searchableOf(store, candidate).body)}`;
    read.push({ run, bytes, key });
    return key;
  };
}

export function searchableOf(store: Store, candidate: Candidate): Searchable {
  return (candidate.searchable ??= searchableIn(store, candidate.stored));
}

function isNewer(a: Candidate, b: Candidate): boolean {
  if (a.place.thread === b.place.thread) return a.place.position > b.place.position;
  return ((a.stored.record.at ?? 0) - (b.stored.record.at ?? 0) || a.key - b.key) > 0;
}
