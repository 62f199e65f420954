import type { Command } from 'commander';
import type { ThreadInfo, ThreadsOptions } from '../../app/types.js';
import { count } from '../../core/tokens.js';
import { example, perform } from '../perform.js';
import { agoOf, folderName, nameOf, table } from '../terminal.js';

export function addThreads(program: Command): void {
  program
    .command('threads')
    .description("list this workspace's threads, most recent first")
    .option('--all', 'of every workspace')
    .option('--subagents', "list subagents' threads too")
    .addHelpText('after', example('threads --all'))
    .action((options: ThreadsOptions, command: Command) =>
      perform(
        command,
        (memory) => memory.threads(options),
        (threads) => render(threads, options),
      ),
    );
}

function render(threads: ThreadInfo[], { all }: ThreadsOptions): string[] {
  if (threads.length === 0) {
    return [
      all
        ? 'No threads found. To read some from elsewhere: memoryctl import <path>'
        : 'No threads in this workspace. The others: memoryctl threads --all',
    ];
  }
  const rows = threads.map((thread) => [
    nameOf(thread.host, thread.id),
    agoOf(thread.activeAt),
    count(thread.states, 'state'),
    ...(all ? [folderName(thread.cwd)] : []),
    `${thread.cloneOf ? '(clone) ' : ''}${thread.parent === null ? '' : '(subagent) '}${thread.title && `"${thread.title}"`}`,
  ]);
  return [...table(rows), 'More: memoryctl states --thread <id>'];
}
