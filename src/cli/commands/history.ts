import type { Command } from 'commander';
import type { HistoryOptions } from '../../app/history.js';
import { LINK_ADVICE } from '../../core/labels.js';
import { describeNoEdits, HISTORY_LIMIT, renderFileTurns } from '../../threads/file-history-text.js';
import { example, perform, wholeNumber } from '../perform.js';

export function addHistory(program: Command): void {
  program
    .command('history')
    .summary('list the turns that edited a file, newest first')
    .description(
      "Lists the turns that edited a file, in all of this project's threads and worktrees, each with its request, " +
        'conclusion and commits. The file may have been deleted. A folder stands for all the files in it.',
    )
    .argument('<file>')
    .option('--limit <n>', `this many of the newest turns (default: ${HISTORY_LIMIT}; with --json, all)`, wholeNumber)
    .addHelpText('after', example('history src/auth/store.py', 'history src/auth --limit 30'))
    .action((file: string, options: HistoryOptions, command: Command) => {
      const limit = options.limit ?? (command.optsWithGlobals().json ? undefined : HISTORY_LIMIT);
      return perform(
        command,
        (memory) => memory.history(file, { limit }),
        (turns) =>
          turns.length > 0
            ? [...renderFileTurns(turns), 'More: memoryctl show <ref> --context 3']
            : [describeNoEdits(file), 'To search for its name: memoryctl recall --files <file>', LINK_ADVICE],
      );
    });
}
