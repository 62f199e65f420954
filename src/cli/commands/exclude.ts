import type { Command } from 'commander';
import type { Lines } from '../../core/labels.js';
import { count } from '../../core/tokens.js';
import type { ExcludeOptions, Exclusions } from '../../maintenance/types.js';
import { example, perform } from '../perform.js';
import { folderName } from '../terminal.js';
import { quoteThreadId } from './forget.js';

export function addExclude(program: Command): void {
  program
    .command('exclude')
    .summary("keep a folder's threads out of the store")
    .description(
      "Threads that were started in or below these folders, or in their repositories' worktrees, are no longer " +
        'imported. What is stored already stays until you forget it. With no folder, lists the excluded ones.',
    )
    .argument('[folder...]')
    .option('--remove', 'import these folders again')
    .addHelpText('after', example('exclude ~/code/client-work', 'exclude --remove ~/code/client-work'))
    .action((folders: string[], options: ExcludeOptions, command: Command) =>
      perform(command, (memory) => memory.exclude(folders, options), render),
    );
}

function render({ excluded }: Exclusions): Lines {
  if (excluded.length === 0) return ['No folder is excluded. To exclude this one: memoryctl exclude .'];
  return [
    'Not imported:',
    ...excluded.flatMap(({ folder, stored }) => [
      `  ${folderName(folder)}`,
      stored.length > 0 &&
        `    ${count(stored.length, 'thread')} stored earlier. To remove: memoryctl forget ${stored.map(quoteThreadId).join(' ')}`,
    ]),
    'To import one again: memoryctl exclude --remove <folder>',
  ];
}
