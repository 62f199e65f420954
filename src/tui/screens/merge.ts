import type { Merge, MergeOptions } from '../../handoff/types.js';
import { Pager } from '../pager.js';
import type { Binding, Screen } from '../screen.js';
import type { Session } from '../session.js';
import { BLANK, paragraphs, styled, type Paragraph } from '../text.js';

interface Plan extends Pick<MergeOptions, 'only' | 'to'> {
  thread: string;
  /** The states to merge. If absent, the thread is repaired. */
  refs?: string[];
}

/** Previews a merge. Nothing is written until the user presses y. */
export async function openMerge(session: Session, plan: Plan): Promise<Screen> {
  const { navigator, hosts, wording } = session;
  const preview = await merge(session, plan, true);
  const host = plan.to ?? hosts.find((name) => name === preview.thread?.host);
  const replace = (load: () => Promise<Screen>): Promise<void> =>
    navigator.open(load, { replace: true, doing: 'Merging…' });
  const change = (changes: Partial<Plan>) => () => replace(() => openMerge(session, { ...plan, ...changes }));
  const actions: Binding[] = [
    { keys: ['y'], hint: 'write it', help: 'do the merge', run: () => replace(() => write(session, plan)) },
    {
      keys: ['t'],
      hint: 'other host',
      help: 'write the new thread for another host',
      run: change({ to: hosts[(hosts.indexOf(host ?? '') + 1) % hosts.length] }),
    },
    {
      keys: ['o'],
      hint: plan.only ? 'also between' : 'only these',
      help: 'leave out the states between the selected ones, or take them again',
      run: change({ only: !plan.only }),
    },
  ];
  const effect = host
    ? `Press y to write a new ${host} thread. The old one stays as it is.`
    : 'Press y to store the merge, or t to choose a host that gets it as a new thread.';
  return new Pager(
    [styled('bold', plan.refs ? 'Merge' : 'Repair'), '  a preview; nothing is written yet'],
    [
      ...summary(wording.merge(preview, true)),
      { text: [styled('yellow', effect)] },
      BLANK,
      ...paragraphs(preview.text),
    ],
    actions.filter(({ keys }) => plan.refs || !keys.includes('o')),
  );
}

async function write(session: Session, plan: Plan): Promise<Screen> {
  const done = await merge(session, plan, false);
  session.merges.push(done);
  session.losses.delete(plan.thread);
  return new Pager(
    [styled('green', 'Merged')],
    [
      ...summary(session.wording.merge(done, false)),
      BLANK,
      { text: [styled('dim', 'This is printed again when you quit.')] },
    ],
  );
}

function merge({ memory }: Session, { refs, ...options }: Plan, dryRun: boolean): Promise<Merge> {
  return refs ? memory.merge(refs, { ...options, dryRun }) : memory.repair({ ...options, dryRun });
}

/** A line that starts with a label, as in `  carried   n3`, wraps beside that label. */
function summary(lines: string[]): Paragraph[] {
  return lines.flatMap((line) => {
    const label = /^ {2}\S+(?: \S+)? {2,}/.exec(line)?.[0] ?? '';
    return paragraphs(line.slice(label.length), [styled('dim', label)]);
  });
}
