import type { Command } from 'commander';
import type { ListedState } from '../../app/states.js';
import { escapeTags } from '../../core/frame.js';
import { COVERAGE_LABELS, joinLines, stateLabel, type Lines } from '../../core/labels.js';
import type { ThreadOption } from '../../core/options.js';
import { count, size } from '../../core/tokens.js';
import { example, perform, threadOption } from '../perform.js';
import { formatThread, paint, table, when } from '../terminal.js';

export function addStates(program: Command): void {
  program
    .command('states')
    .alias('list')
    .summary("list what a thread's compactions left, oldest first")
    .description(
      "Lists what a thread's compactions left and what it was injected with, oldest first: whether the model still gets each state, and what happened since the one before.",
    )
    .addOption(threadOption())
    .addHelpText('after', example('states --thread 7f3a91c2'))
    .action((options: ThreadOption, command: Command) => perform(command, (memory) => memory.states(options), render));
}

function render(states: ListedState[]): Lines {
  const [first] = states;
  if (!first) return ['This thread has not been compacted yet. Its history: memoryctl log'];
  const own = states.filter(({ injectedFrom }) => injectedFrom === null);
  const rows = table(
    states.map((state) => [
      `  ${state.number === null ? '' : stateLabel(state)}`,
      state.ref,
      state.kind,
      when(state.at),
      size(state.bytes),
      joinLines([describeVisibility(state), COVERAGE_LABELS[state.covers]], '; '),
    ]),
  );
  const refs = own.slice(-2).map(({ ref }) => ref);
  const injected = states.length - own.length;
  return [
    `${formatThread(first.host, first.thread)}   ${count(own.length, 'state')}${injected > 0 ? `, and ${injected} injected` : ''}`,
    ...states.flatMap((state, index) => {
      const detail = describeContent(state);
      return [rows[index], detail && paint('dim', `      ${escapeTags(detail)}`)];
    }),
    `More: memoryctl ${['log', 'show', 'diff'][refs.length]} ${refs.join(' ')}`.trimEnd(),
  ];
}

function describeVisibility({ visibility, successor }: ListedState): string {
  if (visibility === 'compacted') return `went into ${successor}`;
  if (visibility === 'dropped') return `dropped at ${successor}`;
  return visibility ? 'in context' : '';
}

function describeContent({ injectedFrom, window }: ListedState): string | null {
  return injectedFrom === null ? window : `injected${injectedFrom && ` from ${injectedFrom}`}`;
}
