import type { Command } from 'commander';
import type { ThreadsOptions, ThreadSummary } from '../../app/threads.js';
import { describeWork } from '../../briefing/describe-work.js';
import { escapeTags } from '../../core/frame.js';
import { formatAgo, LINK_ADVICE, type Lines } from '../../core/labels.js';
import { oneLine } from '../../core/tokens.js';
import { example, printResult, withMemory } from '../perform.js';
import { folderName, formatThread, paint, table } from '../terminal.js';

const ENDING_BYTES = 160;

export function addThreads(program: Command): void {
  program
    .command('threads')
    .description("list this project's threads, most recent first")
    .option('--all', 'of every project')
    .option('--subagents', "list subagents' threads too")
    .addHelpText('after', example('threads --all'))
    .action(async (options: ThreadsOptions, command: Command) => {
      const threads = await withMemory(command, (memory) => memory.threads(options));
      printResult(command, threads, () => render(threads, options));
    });
}

function render(threads: ThreadSummary[], { all }: ThreadsOptions): Lines {
  if (threads.length === 0 && all) return ['No threads found. To read some from elsewhere: memoryctl import <path>'];
  if (threads.length === 0) return ['No threads in this project. The others: memoryctl threads --all', LINK_ADVICE];
  const rows = threads.map((thread) => [
    formatThread(thread.host, thread.id),
    formatAgo(thread.activeAt),
    ...(all ? [folderName(thread.cwd)] : []),
    `${formatMarks(thread)}${thread.title && `"${thread.title}"`}`,
  ]);
  const lines = table(rows).flatMap((line, index) => {
    const thread = threads[index] as ThreadSummary;
    const ending =
      thread.ending &&
      `    ${thread.finished ? 'Ended' : 'Stopped at'}: "${escapeTags(oneLine(thread.ending, ENDING_BYTES))}"`;
    return [line, paint('dim', `    ${describeWork(thread)}`), ending];
  });
  return [...lines, 'More: memoryctl recall --thread <id>, or memoryctl log --turns --thread <id>'];
}

function formatMarks({ cloneOf, parent, automated }: ThreadSummary): string {
  const marks = [cloneOf && 'clone', parent !== null && 'subagent', automated && parent === null && 'run by a program'];
  return marks.map((mark) => (mark ? `(${mark}) ` : '')).join('');
}
