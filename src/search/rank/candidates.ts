import { stripControls } from '../../core/frame.js';
import type { CommandRecord } from '../../core/records.js';
import { assessFreshness, type FreshnessAssessment } from '../../evidence/assess-freshness.js';
import { readOriginalText } from '../../evidence/command-output.js';
import type { TreeReader } from '../../evidence/freshness.js';
import { isFileRead } from '../../filters/command-line.js';
import { listPlaces, type Place } from '../../store/entries.js';
import { originalSize, recordByKey, recordTag, type Stored } from '../../store/records.js';
import type { Store } from '../../store/store.js';
import { threadByKey } from '../../store/threads.js';
import { readSearchable } from '../indexing/chunks.js';
import type { Searchable } from '../indexing/searchable.js';
import type { Intent } from '../query/intent.js';
import type { Ranked } from './neighbours.js';
import { describeCommand, describeResult } from './repeats.js';
import { WEIGHTS } from './weights.js';

export interface CandidateOptions {
  threads: number[] | null;
  limit: number;
  outcome: Intent['outcome'];
  treeFor: TreeReader;
}

/** A ranked record that may become a result. */
export interface Candidate extends Ranked {
  stored: Stored;
  place: Place;
  /** A cache, set by `loadSearchable`. */
  searchable?: Searchable;
  runs: number;
  judged?: FreshnessAssessment;
}

const MAX_COMPARED_BYTES = 256 << 10;
/** Shorter texts, such as "Done.", are the same by chance. */
const MIN_COPY_CHARACTERS = 200;

/**
 * The top of a ranking, with records from enough turns to fill `limit` results. Repeated runs of a command, or versions
 * of a plan, are grouped under the newest.
 */
export function takeBestGrouped(
  store: Store,
  ranking: Ranked[],
  { threads, limit }: CandidateOptions,
  findTurn: (candidate: Candidate) => object | undefined,
): Candidate[] {
  const turns = new Set<unknown>();
  const groups = new Map<string | number, Candidate>();
  const groupKey = createGroupKeys(store);
  for (const ranked of ranking) {
    // `weighEvidence` reorders the other candidates, so more of them are needed.
    const isFull = groups.size >= (ranked.keepsPlace ? limit + 2 : 2 * limit + 5);
    if (isFull && turns.size > limit) break;
    const candidate = loadCandidate(store, ranked, threads);
    // Only other turns are still needed, and an output is slow to read.
    if (!candidate || (isFull && candidate.stored.record.type === 'command' && turns.has(findTurn(candidate))))
      continue;
    const key = groupKey(candidate);
    const known = groups.get(key);
    if (!known) turns.add(findTurn(candidate) ?? key);
    const { score, keepsPlace } = known ?? candidate;
    groups.set(key, {
      ...(known && compareByTime(candidate, known) <= 0 ? known : candidate),
      score,
      keepsPlace,
      runs: (known?.runs ?? 0) + 1,
    });
  }
  return [...groups.values()];
}

/**
 * Raises the score of each failure, and returns a function that judges one command: if it was run again, its score
 * falls. Judging is slow, so it is for the commands that would be shown.
 */
export function weighEvidence(
  store: Store,
  candidates: Candidate[],
  { outcome, treeFor }: CandidateOptions,
): (command: Candidate) => void {
  const commands = candidates.filter((each) => each.stored.record.type === 'command');
  const matchScores = new Map(commands.map((each) => [each.key, each.score]));
  const failureFactor = ({ stored }: Candidate): number => (stored.failed ? WEIGHTS.openFailure : 1);
  for (const each of commands)
    each.score *= failureFactor(each) * (outcome && each.stored[outcome] ? WEIGHTS.askedOutcome : 1);

  return function judge(each: Candidate): void {
    if (each.judged) return;
    const readOutput = (): string => loadSearchable(store, each).body;
    each.judged = assessFreshness(store, each.stored as Stored<CommandRecord>, each.place, readOutput, treeFor);
    const { rerun } = each.judged;
    if (!rerun || each.inPeriod) return;
    each.score *= WEIGHTS.superseded / failureFactor(each);
    // A run stays below the one that superseded it, unless the query is about what only the earlier one shows.
    const later = commands.find((other) => other.key === rerun.key);
    if (!later || (outcome && each.stored[outcome] && !later.stored[outcome])) return;
    const matchesAsMuch = (later.words?.matched.length ?? 0) >= (each.words?.matched.length ?? 0);
    const isClose = (matchScores.get(later.key) ?? 0) >= WEIGHTS.superseded * (matchScores.get(each.key) ?? 0);
    if (!matchesAsMuch || !(each.words || isClose)) return;
    judge(later);
    [later.score, each.score] = [Math.max(later.score, each.score), 0.99 * Math.min(later.score, each.score)];
  };
}

/** Undefined for a record that another process has just removed. */
function loadCandidate(store: Store, ranked: Ranked, threads: number[] | null): Candidate | undefined {
  const place = listPlaces(store, ranked.key).find((each) => threads?.includes(each.thread) ?? true);
  if (!place) return undefined;
  const stored = recordByKey(store, ranked.key);
  const demotion = place.live ? {} : { score: ranked.score * WEIGHTS.undone, keepsPlace: false };
  return { ...ranked, ...demotion, stored, place, runs: 1 };
}

/** Returns a function that gives equal keys to repeats of one run, and to copies or versions of one text. */
function createGroupKeys(store: Store): (candidate: Candidate) => string | number {
  const runKey = createRunKeys(store);
  const texts = new Map<string, string | number>();
  return (candidate) => {
    const {
      key,
      stored: { record },
      place,
    } = candidate;
    if (record.type === 'command') return runKey(candidate, record);
    // A plan or a goal is stored whole at each change.
    const isVersion = record.type === 'note' && record.status;
    const own = isVersion ? `${record.kind} ${place.thread} ${place.live} ${record.text.split('\n', 1)[0]}` : key;
    // A subagent's last message is also its report in the parent's thread, and a plan may open the next thread.
    const isCopied = ['assistant', 'report', 'plan'].includes(recordTag(record));
    if (!isCopied || !place.live || record.text.length < MIN_COPY_CHARACTERS) return own;
    const text = record.text.trim();
    if (!texts.has(text)) texts.set(text, own);
    return texts.get(text) ?? own;
  };
}

/**
 * Returns a function that gives equal keys to runs with the same result. Failures are grouped across the threads of a
 * folder. An output is read only once a second run of its command turns up. After `MAX_COMPARED_BYTES` of output, runs
 * are compared only by command, exit code and size.
 */
function createRunKeys(store: Store): (candidate: Candidate, record: CommandRecord) => string {
  const firsts = new Map<string, { candidate: Candidate; result?: string }>();
  const read: { run: string; bytes: number; key: string }[] = [];
  let room = MAX_COMPARED_BYTES;
  // A key is never shown, so the output is not masked, which would take longer than all the rest.
  const readResult = ({ stored }: Candidate, { command }: CommandRecord): string =>
    !stored.failed && isFileRead(command)
      ? ''
      : describeResult(stored.failed, stripControls(readOriginalText(store, stored)));
  return (candidate, record) => {
    const { stored, place } = candidate;
    const where = stored.failed ? (record.cwd ?? threadByKey(store, place.thread).cwd) : place.thread;
    const ending = `${where} ${place.live} ${record.exitCode} ${stored.failed}`;
    const command = `${ending} ${describeCommand(record.command)}`;
    const first = firsts.get(command);
    if (!first) {
      firsts.set(command, { candidate });
      return command;
    }
    const [run, bytes] = [`${ending} ${record.command}`, originalSize(store, stored)];
    const like =
      room > 0 ? undefined : read.find((each) => each.run === run && Math.abs(each.bytes - bytes) <= bytes / 200);
    if (like) return like.key;
    room -= bytes;
    first.result ??= readResult(first.candidate, record);
    const result = readResult(candidate, record);
    const key = result === first.result ? command : `${command}\n${result}`;
    read.push({ run, bytes, key });
    return key;
  };
}

function loadSearchable(store: Store, candidate: Candidate): Searchable {
  candidate.searchable ??= readSearchable(store, candidate.stored);
  return candidate.searchable;
}

/** Oldest first. Within a thread the position decides, since timestamps can go backwards. */
export function compareByTime(a: Candidate, b: Candidate): number {
  if (a.place.thread === b.place.thread) return a.place.position - b.place.position;
  return (a.stored.record.at ?? 0) - (b.stored.record.at ?? 0) || a.key - b.key;
}
