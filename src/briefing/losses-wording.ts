import { count, oneLine } from '../core/tokens.js';

/** A break, as `status` gives it. */
export interface BreakInfo {
  /** `drift` is inferred from a summary's words. The other kinds are certain. */
  kind: 'opaque-dropped' | 'emptied' | 'drift';
  /** Null for a loss at the first compaction. */
  lastGood: string | null;
  firstBad: string;
  at: string | null;
  /** For drift: the rules and failing checks that were dropped. */
  dropped: string[];
  /** The thread's name after `--thread`. */
  thread: string;
  /** The merge that `memoryctl repair` runs for it, or that command itself if there is no state to merge. */
  repair: string;
  /** The id of the clone that repaired it. */
  repairedBy: string | null;
  /** The command that resumes that clone. */
  resume: string | null;
}

/** Why a compaction was not compared with what came before it. */
export type UncomparedReason = 'encrypted' | 'unreadable' | 'partial' | 'no-transcript';

/** The losses found in a thread, and which compactions could be checked for them. */
export interface LossReport {
  breaks: BreakInfo[];
  /** The compactions that were compared with the transcript. */
  compared: string[];
  /** The others. Nothing is known of what they dropped. */
  uncompared: { state: string; reason: UncomparedReason }[];
}

const QUOTE_BYTES = 110;
const REASONS: Record<UncomparedReason, string> = {
  encrypted: 'encrypted',
  unreadable: 'content missing',
  partial: 'partial',
  'no-transcript': 'no transcript',
};

/** What happened, as a sentence that begins with the compaction's label. `when` follows the label. */
export function describeBreak({ kind, lastGood, firstBad, dropped }: BreakInfo, when?: string): string {
  const subject = when ? `${firstBad} (${when})` : firstBad;
  if (kind === 'opaque-dropped') return `${subject} is plain text, so Codex dropped what it knew up to ${lastGood}.`;
  if (kind === 'emptied') return `${subject} kept nothing: no summary, and none of the user's messages.`;
  const more = dropped.length > 1 ? ` and ${dropped.length - 1} more` : '';
  return `${subject} dropped "${oneLine(dropped[0] ?? '', QUOTE_BYTES)}"${more}`;
}

/** The repair command that messages suggest. */
export function repairCommand({ thread }: BreakInfo): string {
  return `memoryctl repair --thread ${thread}`;
}

/** The breaks that no clone has repaired, the certain ones first. */
export function openBreaks(breaks: BreakInfo[]): BreakInfo[] {
  const open = breaks.filter((each) => !each.repairedBy);
  return open.sort((a, b) => Number(a.kind === 'drift') - Number(b.kind === 'drift'));
}

/** Says which compactions had no loss, and which could not be compared with the transcript. */
export function describeComparison({ breaks, compared, uncompared }: LossReport): string[] {
  if (breaks.length + compared.length + uncompared.length === 0) return ['Not compacted, so nothing is lost.'];
  const gaps = Object.entries(REASONS).flatMap(([reason, words]) => {
    const states = uncompared.filter((each) => each.reason === reason).map(({ state }) => state);
    return states.length > 0 ? [`${listStates(states)} (${words})`] : [];
  });
  const isClean = breaks.length === 0 && compared.length > 0;
  return [
    ...(isClean
      ? [`No loss found in ${listStates(compared)}. Only explicit rules and failing checks are compared.`]
      : []),
    ...(gaps.length > 0 ? [`Not compared: ${gaps.join(', ')}.`] : []),
  ];
}

/** One sentence for the threads that are not shown one by one. */
export function describeOthers(threads: LossReport[]): string {
  const outcomes = threads.map(({ breaks, compared, uncompared }) => {
    if (breaks.length > 0) return breaks.every((each) => each.repairedBy) ? 'repaired' : 'with a loss';
    if (uncompared.length > 0) return compared.length > 0 ? 'compared only in part' : 'not comparable';
    return compared.length > 0 ? 'with no loss found' : 'not compacted';
  });
  const counts = [...new Set(outcomes)].map(
    (outcome) => `${outcomes.filter((each) => each === outcome).length} ${outcome}`,
  );
  return `${count(threads.length, 'other thread')}: ${counts.join(', ')}.`;
}

function listStates(labels: string[]): string {
  if (labels.length <= 2) return labels.join(' and ');
  const [first = '', last = ''] = [labels[0], labels.at(-1)];
  const isConsecutive = Number(last.slice(1)) - Number(first.slice(1)) === labels.length - 1;
  return isConsecutive ? `${first}..${last}` : `${labels.length} of ${first}..${last}`;
}
