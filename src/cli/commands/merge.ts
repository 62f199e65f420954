import type { Command } from 'commander';
import type { Memory } from '../../app/memory.js';
import { stripControls } from '../../core/frame.js';
import { joinLines } from '../../core/labels.js';
import { count, grouped, countTokens } from '../../core/tokens.js';
import type { Merge, MergeOptions } from '../../handoff/types.js';
import { interruptible, timeoutOption } from '../codex.js';
import { example, perform, wholeNumber } from '../perform.js';
import { formatThread } from '../terminal.js';
import { addCloneOptions, describeCarried, resumeLines } from './clone.js';

const OMISSION_LABELS: Record<string, [one: string, many: string] | undefined> = {
  repeat: ['repeat', 'repeats'],
  code: ['code listing', 'code listings'],
  todo: ['old to-do', 'old to-dos'],
  analysis: ['of analysis', 'of analysis'],
  request: ['one-off request', 'one-off requests'],
  budget: ['over the budget', 'over the budget'],
};

export function addMerge(program: Command): void {
  const command = program
    .command('merge')
    .summary('merge states in time order, into a new thread to resume')
    .description('Merges states, and the states between them that add something, then writes a new thread to resume.')
    .argument('<state...>', 'such as n103 n109, in any order')
    .option('--only', 'leave out the states between the named ones')
    .addHelpText(
      'after',
      example('merge n103 n109', 'merge n1 latest --budget 4000 --dry-run', 'merge 2c90e1aa@latest --as 7f3a91c2'),
    )
    .action((states: string[], options: MergeOptions) => runMerge(command, options, states));
  addMergeOptions(command);
}

export function addRepair(program: Command): void {
  const command = program
    .command('repair')
    .description('give a thread back what status says it lost, in a new thread')
    .addHelpText('after', example('repair --thread 7f3a91c2'))
    .action((options: MergeOptions) => runMerge(command, options));
  addMergeOptions(command);
}

/** Merges `states`, or repairs the thread if there are none. */
function runMerge(command: Command, options: MergeOptions, states?: string[]): Promise<void> {
  const work = (memory: Memory): Promise<Merge> =>
    interruptible(options.fold, (signal) =>
      states ? memory.merge(states, { ...options, signal }) : memory.repair({ ...options, signal }),
    );
  return perform(command, work, (merge) => render(merge, options));
}

function addMergeOptions(command: Command): void {
  addCloneOptions(command)
    .option('--budget <tokens>', 'the most merged text, at 4 bytes a token (default: 8000)', wholeNumber)
    .option('--fold', 'have your Codex compact the parts into one encrypted state (spends Codex quota)')
    .addOption(timeoutOption())
    .option('--no-clone', 'store the merge, but write no thread')
    .option('--dry-run', 'print the merged text, and write nothing');
}

function render(merge: Merge, { dryRun = false }: MergeOptions): string[] {
  const { ref, clone } = merge;
  const summary = mergeSummary(merge, dryRun);
  if (dryRun) return [merge.text, ...summary, 'Nothing was written. To do it, leave out --dry-run.'];
  if (clone) return [...summary, ...resumeLines(clone)];
  return [...summary, `Read it: memoryctl show ${ref}   Resume from it: memoryctl clone ${ref} --to <host>`];
}

export function mergeSummary(merge: Merge, dryRun: boolean): string[] {
  const { ref, parts, clone, thread, unfolded } = merge;
  if (unfolded)
    return [
      ...mergeSummary({ ...merge, ...unfolded, unfolded: undefined }, false),
      `  folded    ${count(unfolded.parts.length, 'part')} into ${ref}, one encrypted state that your Codex wrote`,
    ];
  if (merge.sources.length === 0)
    return [`There is no state to merge.${clone ? ` Carried: ${describeCarried(clone).join('; ')}.` : ''}`];
  const ends = [parts[0]?.label.split('..')[0], parts.at(-1)?.label.split('..').at(-1)];
  const what = thread
    ? `${[...new Set(ends)].join('..')} of ${formatThread(thread.host, thread.id)}`
    : count(merge.sources.length, 'state');
  const opaque = parts
    .filter((part) => part.kind === 'opaque' && !clone?.digested.includes(part.label))
    .map((part) => part.label);
  const encrypted = opaque.length > 4 ? count(opaque.length, 'state') : opaque.join(' and ');
  const contents = joinLines(
    [encrypted && `${encrypted}, encrypted and unread`, ...(clone ? describeCarried(clone) : [])],
    '; ',
  );
  const reasons = Object.entries(merge.omittedBy).map(([reason, amount]) =>
    count(amount, ...(OMISSION_LABELS[reason] ?? [reason, reason])),
  );
  const hint = dryRun ? '' : ` (memoryctl show ${ref} --omitted)`;
  return [
    `${dryRun ? 'Would merge' : 'Merged'} ${what} into ${ref} (${grouped(countTokens(merge.text))} of ${grouped(merge.budget)} tokens)`,
    ...(contents ? [`  carried   ${contents}`] : []),
    ...(merge.text ? [`  restored  ${count(merge.restored, 'item')} from older summaries`] : []),
    ...(merge.omitted > 0 ? [`  left out  ${count(merge.omitted, 'item')}: ${reasons.join(', ')}${hint}`] : []),
  ].map(stripControls);
}
