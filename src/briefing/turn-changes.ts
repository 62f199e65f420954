import type { PlanStatus } from '../core/records.js';
import { byteLength } from '../core/tokens.js';
import { formatList, joinWithin, textPart, type Part } from './budget.js';
import { describeGitEvent, type GitEvent } from './git-events.js';
import type { View } from './quotes.js';
import { isNote, type Turn } from './turns.js';
import { fileName } from './working-set.js';

const PLAN_EVENTS: Record<PlanStatus, string> = {
  draft: 'wrote its plan file',
  waiting: 'put its plan to the user',
  approved: 'had its plan approved',
  rejected: 'put its plan to the user, who did not approve it',
};

/** Lists what a turn changed. When cut, it names only the pull requests, commits and files. */
export function changesPart({ edited, git, steps }: Turn, { quoter, known }: View, indent: string): Part {
  const describe = (events: GitEvent[]): string[] => [
    ...new Set(events.map((event) => quoter.quote(describeGitEvent(event)).text)),
  ];
  const status = steps.filter((step) => isNote(step, 'plan')).findLast(({ record }) => record.status)?.record.status;
  const plan = status ? [PLAN_EVENTS[status as PlanStatus]] : [];
  const files = edited.map((file) => quoter.quote(file).text);
  const edits = (names: string): string[] => (names ? [`edited ${names}`] : []);
  const lead = `${indent}Did: `;
  const shorten = (bytes: number): string => {
    const commits = git.filter(({ kind }) => kind === 'commit');
    const lastRequest = git.filter(({ kind }) => kind === 'pull-request').slice(-1);
    const events = [...plan, ...describe([...commits, ...lastRequest])];
    const names = files.map(fileName).filter((name) => !known.hasName(name));
    const left = bytes - byteLength(lead + [...events, ...edits('…')].join('; '));
    return formatList(lead, [...events, ...edits(joinWithin(names, ', ', left))], '; ', bytes);
  };
  const items = [...plan, ...describe(git.filter(({ kind }) => kind !== 'scratch-commit')), ...edits(files.join(', '))];
  return textPart(items.length > 0 ? lead + items.join('; ') : '', 2 + Math.min(2, git.length / 2), shorten);
}
