import { sanitize } from '../core/frame.js';
import type { MessageRecord, NoteRecord } from '../core/records.js';
import { formatStateLabel } from '../core/state.js';
import { parseSummary } from '../states/summary.js';
import type { NumberedState, Positioned } from '../store/history.js';
import { isNote, type Turn } from './turns.js';

/** The steps that are left to do, and where they were listed. */
export interface OpenSteps {
  steps: string[];
  /** `to-do list`, or a summary's label. */
  source: string;
  fromSummary: boolean;
  at: number | null;
}

interface Progress {
  ownAnswer: MessageRecord | undefined;
  laterAnswers: number;
  /** Edits, git events and subagents' reports. */
  changes: number;
  commits: number;
}

const NOTHING_LEFT = /^\W*(?:none\b|no\b|nothing\b|n\/a\b|all\b.{0,60}\b(?:complete|done))|^\W*(?:\[x\]|✅|~~)/i;

/** Finds the unfinished steps of the latest to-do list, else of the latest summary, unless they are out of date. */
export function findOpenSteps(turns: Turn[], summary: NumberedState | undefined): OpenSteps | undefined {
  const list = turns
    .flatMap(({ steps }) => steps.filter((step) => isNote(step, 'plan')))
    .findLast(({ record }) => record.steps);
  const steps = (list?.record.steps ?? []).filter(({ status }) => status !== 'completed').map(({ text }) => text);
  if (list && steps.length > 0 && isUpToDate(turns, list))
    return { steps, source: 'to-do list', fromSummary: false, at: list.record.at };
  return summary && summary.position > (list?.position ?? -1) ? findPending(turns, summary) : undefined;
}

/**
 * Whether a to-do list is still up to date; agents often stop updating one. It is stale after several commits or a
 * later turn. Once its own turn has ended, it is also stale if anything changed since, or if no step is pending and the
 * agent asked nothing.
 */
function isUpToDate(turns: Turn[], { position, record }: Positioned<NoteRecord>): boolean {
  const { ownAnswer, laterAnswers, changes, commits } = measureSince(turns, position);
  if (laterAnswers > 0 || commits > 1) return false;
  if (!ownAnswer) return true;
  return changes === 0 && (record.steps?.some(({ status }) => status === 'pending') || ownAnswer.text.includes('?'));
}

/** What has happened after a position. `ownAnswer` is that of the turn which the position lies in. */
function measureSince(turns: Turn[], position: number): Progress {
  const isAfter = (each: { position: number } | undefined): boolean => (each?.position ?? -1) > position;
  const answered = turns.filter(({ answer }) => isAfter(answer));
  const laterAnswers = answered.filter(({ request }) => isAfter(request)).length;
  const events = turns.flatMap(({ git }) => git).filter(isAfter);
  const notes = turns.flatMap(({ steps }) =>
    steps.filter((step) => isAfter(step) && (isNote(step, 'edit') || isNote(step, 'report'))),
  );
  return {
    ownAnswer: answered.find(({ request }) => !isAfter(request))?.answer?.record,
    laterAnswers,
    changes: events.length + notes.length,
    commits: events.filter(({ kind }) => kind === 'commit').length,
  };
}

/** A summary's open steps are never marked done, so they count only until the agent answers or changes something. */
function findPending(turns: Turn[], summary: NumberedState): OpenSteps | undefined {
  const { ownAnswer, laterAnswers, changes } = measureSince(turns, summary.position);
  if (summary.state.kind !== 'text' || ownAnswer || laterAnswers + changes > 0) return undefined;
  const steps = parseSummary(sanitize(summary.state.text))
    .filter(({ kind, section }) => kind === 'todo' && /pending|to.?do|next|remain|open/i.test(section))
    .filter(({ text, section }) => !/optional/i.test(section) && !NOTHING_LEFT.test(text))
    .map(({ text }) => text.replace(/^\s*[-*] (?:\[ \] )?|\*\*/g, ''));
  return steps.length > 0
    ? { steps, source: formatStateLabel(summary), fromSummary: true, at: summary.state.at }
    : undefined;
}
