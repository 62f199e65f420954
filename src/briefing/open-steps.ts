import { labelOf } from '../core/state.js';
import { parseSummary } from '../states/summary.js';
import type { NumberedState } from '../store/history.js';
import { isNote, type Turn } from './turns.js';

/** What is left to do, and who said so. */
export interface OpenSteps {
  steps: string[];
  /** `to-do list`, or a summary's label. */
  source: string;
  fromSummary: boolean;
  at: number | null;
}

const NOTHING_LEFT = /^\W*(?:none\b|no\b|nothing\b|n\/a\b|all\b.{0,60}\b(?:complete|done))|^\W*(?:\[x\]|✅|~~)/i;

/** The unfinished steps of the latest to-do list or else of the latest summary, until a turn has gone by without them. */
export function findOpenSteps(turns: Turn[], summary: NumberedState | undefined): OpenSteps | undefined {
  const at = turns.findLastIndex((turn) => turn.steps.some((step) => isNote(step, 'plan') && step.record.steps));
  const list = turns[at]?.steps.findLast((step) => isNote(step, 'plan') && step.record.steps);
  const isCurrent = !turns.slice(at + 1).some((turn) => turn.answer);
  if (list && isNote(list, 'plan') && (isCurrent || list.position > (summary?.position ?? -1))) {
    const steps = (list.record.steps ?? []).filter((step) => step.status !== 'completed').map((step) => step.text);
    if (isCurrent && steps.length > 0) return { steps, source: 'to-do list', fromSummary: false, at: list.record.at };
    if (list.position > (summary?.position ?? -1)) return undefined;
  }
  return summary && findPending(turns, summary);
}

/** Nothing ticks off a summary's steps, so they hold only until the agent answers or changes something. */
function findPending(turns: Turn[], summary: NumberedState): OpenSteps | undefined {
  const hasMovedOn = turns.some(
    ({ steps, answer, git }) =>
      (steps.at(-1)?.position ?? -1) > summary.position &&
      ((answer?.position ?? -1) > summary.position ||
        git.some((event) => event.position > summary.position) ||
        steps.some((step) => step.position > summary.position && isNote(step, 'edit'))),
  );
  if (summary.state.kind !== 'text' || hasMovedOn) return undefined;
  const steps = parseSummary(summary.state.text)
    .filter(({ kind, section }) => kind === 'todo' && /pending|to.?do|next|remain|open/i.test(section))
    .filter(({ text, section }) => !/optional/i.test(section) && !NOTHING_LEFT.test(text))
    .map(({ text }) => text.replace(/^\s*[-*] (?:\[ \] )?/, ''));
  return steps.length > 0 ? { steps, source: labelOf(summary), fromSummary: true, at: summary.state.at } : undefined;
}
