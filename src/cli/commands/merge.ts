import type { Command } from 'commander';
import { stripControls } from '../../core/frame.js';
import { count, grouped, tokensOf } from '../../core/tokens.js';
import type { Merge, MergeOptions } from '../../handoff/types.js';
import { interruptible, timeoutOption } from '../codex.js';
import { example, perform, wholeNumber } from '../perform.js';
import { nameOf } from '../terminal.js';
import { addCloneOptions, carried, resumeLines } from './clone.js';

const REASONS: Record<string, [one: string, many: string] | undefined> = {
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
    .description('Merges states, and those between them that know something more, then writes a new thread to resume.')
    .argument('<state...>', 'such as n103 n109, in any order')
    .option('--only', 'leave out the states between the named ones')
    .addHelpText(
      'after',
      example('merge n103 n109', 'merge n1 latest --budget 4000 --dry-run', 'merge 2c90e1aa@latest --as 7f3a91c2'),
    )
    .action((states: string[], options: MergeOptions) =>
      perform(
        command,
        (memory) => interruptible(options.fold, (signal) => memory.merge(states, { ...options, signal })),
        (merge) => render(merge, options),
      ),
    );
  addMergeOptions(command);
}

export function addRepair(program: Command): void {
  const command = program
    .command('repair')
    .description('give a thread back what status says it lost, in a new thread')
    .addHelpText('after', example('repair --thread 7f3a91c2'))
    .action((options: MergeOptions) =>
      perform(
        command,
        (memory) => interruptible(options.fold, (signal) => memory.repair({ ...options, signal })),
        (merge) => render(merge, options),
      ),
    );
  addMergeOptions(command);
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
  if (dryRun)
    return [...(merge.text ? [merge.text] : []), ...summary, 'Nothing was written. To do it, leave out --dry-run.'];
  return [
    ...summary,
    ...(clone
      ? resumeLines(clone)
      : [`Read it: memoryctl show ${ref}   Resume from it: memoryctl clone ${ref} --to <host>`]),
  ];
}

export function mergeSummary(merge: Merge, dryRun: boolean): string[] {
  if (merge.unfolded) return foldSummary(merge, merge.unfolded);
  const { ref, parts, clone, thread } = merge;
  if (merge.sources.length === 0)
    return [`There is no state to merge.${clone ? ` Carried: ${carried(clone).join('; ')}.` : ''}`];
  const ends = [parts[0]?.label.split('..')[0], parts.at(-1)?.label.split('..').at(-1)];
  const what = thread
    ? `${[...new Set(ends)].join('..')} of ${nameOf(thread.host, thread.id)}`
    : count(merge.sources.length, 'state');
  const opaque = parts
    .filter((part) => part.kind === 'opaque' && !clone?.digested.includes(part.label))
    .map((part) => part.label);
  const encrypted =
    opaque.length > 0
      ? [`${opaque.length > 4 ? count(opaque.length, 'state') : opaque.join(' and ')}, encrypted and unread`]
      : [];
  const load = [...encrypted, ...(clone ? carried(clone) : [])];
  const reasons = Object.entries(merge.omittedBy).map(([reason, amount]) =>
    count(amount, ...(REASONS[reason] ?? [reason, reason])),
  );
  return [
    `${dryRun ? 'Would merge' : 'Merged'} ${what} into ${ref} (${grouped(tokensOf(merge.text))} of ${grouped(merge.budget)} tokens)`,
    ...(load.length > 0 ? [`  carried   ${load.join('; ')}`] : []),
    ...(merge.text ? [`  restored  ${count(merge.restored, 'item')} from older summaries`] : []),
    ...(merge.omitted > 0
      ? [
          `  left out  ${count(merge.omitted, 'item')}: ${reasons.join(', ')}${dryRun ? '' : ` (memoryctl show ${ref} --omitted)`}`,
        ]
      : []),
  ].map(stripControls);
}

function foldSummary(merge: Merge, unfolded: NonNullable<Merge['unfolded']>): string[] {
  return [
    ...mergeSummary({ ...merge, ...unfolded, unfolded: undefined }, false),
    `  folded    ${count(unfolded.parts.length, 'part')} into ${merge.ref}, one encrypted state that your Codex wrote`,
  ];
}
