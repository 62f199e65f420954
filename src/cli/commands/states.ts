import type { Command } from 'commander';
import { COVERAGE_LABELS, stateLabel } from '../../core/labels.js';
import type { ThreadOption } from '../../core/options.js';
import { count, size } from '../../core/tokens.js';
import type { StateInfo } from '../../threads/types.js';
import { example, perform, threadOption } from '../perform.js';
import { formatThread, table, when } from '../terminal.js';

export function addStates(program: Command): void {
  program
    .command('states')
    .alias('list')
    .description("list what a thread's compactions left, oldest first")
    .addOption(threadOption())
    .addHelpText('after', example('states --thread 7f3a91c2'))
    .action((options: ThreadOption, command: Command) => perform(command, (memory) => memory.states(options), render));
}

function render(states: StateInfo[]): string[] {
  const last = states.at(-1);
  if (!last) return ['This thread has not been compacted yet. Its history: memoryctl log'];
  const rows = states.map((state) => [
    `  ${state.number === null ? '' : stateLabel(state)}`,
    state.ref,
    state.kind,
    when(state.at),
    size(state.bytes),
    COVERAGE_LABELS[state.covers],
  ]);
  const next = states.length > 1 ? `diff ${states.at(-2)?.ref} ${last.ref}` : `show ${last.ref}`;
  return [
    `${formatThread(last.host, last.thread)}   ${count(states.length, 'state')}`,
    ...table(rows),
    `More: memoryctl ${next}`,
  ];
}
