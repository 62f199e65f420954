import type { NoteRecord } from '../core/records.js';
import { ago } from '../core/time.js';
import { count } from '../core/tokens.js';
import type { Part } from './budget.js';
import { quotePart, type View } from './quotes.js';
import { label, NO_PART, ROW_INDENT } from './rows.js';
import type { Work } from './work.js';

export interface DescribedPlan {
  text: string;
  /** Its status and age, and how much has happened since, which tells the reader whether it may be done. */
  about: string;
  /** How many turns have ended since. */
  turns: number;
  commits: number;
}

const PLAN_STATUS: Partial<Record<NonNullable<NoteRecord['status']>, string>> = {
  draft: 'as last written to its file',
  waiting: 'put to the user, no approval seen',
  approved: 'approved',
  rejected: 'not approved',
};

/** The thread's latest plan, else that of the handoff which it started from. */
export function describePlan({ plan, received, turns }: Work, view: View): DescribedPlan | undefined {
  const text = plan?.record.text ?? received?.plan;
  if (text === undefined) return undefined;
  const position = plan?.position ?? -1;
  const ended = turns.filter(({ answer }) => (answer?.position ?? -1) > position).length;
  const commits = turns
    .flatMap(({ git }) => git)
    .filter((event) => event.kind === 'commit' && event.position > position).length;
  const since = [ended > 0 && count(ended, 'turn'), commits > 0 && count(commits, 'commit')].filter(Boolean);
  const { status, at = null, files = [] } = plan?.record ?? {};
  const about = [
    plan
      ? [status && PLAN_STATUS[status], ago(at, view.now)].filter(Boolean).join(', ')
      : `from the handoff by ${received?.from}`,
    since.length > 0 && `${since.join(' and ')} since`,
    view.quoter.quote(files[0] ?? '').text,
  ];
  return { text, about: about.filter(Boolean).join('; '), turns: ended, commits };
}

/** The plan's row. It gets less room the more turns have passed since. */
export function planPart(work: Work, view: View): Part {
  const plan = describePlan(work, view);
  if (!plan) return NO_PART;
  const weight = plan.turns + Math.min(1, plan.commits) <= 1 ? 9 : plan.turns <= 3 ? 2 : 0.8;
  const style = { lead: `${label('Plan')}(${plan.about}) `, indent: ROW_INDENT, weight };
  return quotePart(work.plan?.record ?? plan.text, view, style);
}
