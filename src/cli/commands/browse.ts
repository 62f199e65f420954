import type { Command } from 'commander';
import { openMemory } from '../../app/memory.js';
import { UsageError } from '../../core/errors.js';
import { count } from '../../core/tokens.js';
import type { Merge } from '../../handoff/types.js';
import { HOSTS } from '../../hosts/index.js';
import type * as Tui from '../../tui/index.js';
import { example, printResult, workingFolder } from '../perform.js';
import { clearProgress, warn, folderName, showProgress, when } from '../terminal.js';
import { resumeLines } from './clone.js';
import { mergeSummary } from './merge.js';

const WARNINGS_SHOWN = 10;
const LINGER_MS = 200;
const NO_TERMINAL = `browse needs a terminal. These commands print what it shows:
  memoryctl threads            the threads
  memoryctl status             where they lost memory
  memoryctl states             a thread's states
  memoryctl show n3            one state, or any other record by its ref
  memoryctl diff n3 n4         what changed between two states
  memoryctl recall "<words>"   a search
  memoryctl recover <ref>      an output's original
  memoryctl merge n3 n7        a merge`;

export function addBrowse(program: Command): void {
  program
    .command('browse')
    .summary('see threads, states, diffs and search results, and merge, on one screen')
    .description('Opens a browser of threads in the terminal. Press ? for its keys, and q to quit.')
    .option('--thread <id>', 'start at this thread, by its id or either end of it')
    .option('--all', 'list the threads of every project')
    .addHelpText('after', example('browse', 'browse --thread 7f3a91c2'))
    .action(act);
}

async function act(options: { thread?: string; all?: boolean }, command: Command): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY || process.env.TERM === 'dumb') throw new UsageError(NO_TERMINAL);
  const { browse } = await importBeside<typeof Tui>('./browse.js');
  const { merges, warnings } = await browse({
    ...options,
    open: (listeners) => openMemory({ cwd: workingFolder(command), ...listeners }),
    onProgress: showProgress,
    hosts: HOSTS.map((host) => host.name),
    wording: { when, folder: folderName, merge: mergeLines },
  }).finally(clearProgress);

  warnings.slice(0, WARNINGS_SHOWN).forEach((warning) => warn(warning));
  if (warnings.length > WARNINGS_SHOWN) warn(`And ${count(warnings.length - WARNINGS_SHOWN, 'more warning')}.`);
  printResult(command, { merges }, () => merges.flatMap((merge) => mergeLines(merge, false)));
  // Exit even if a search is still downloading the model.
  setTimeout(() => process.exit(), LINGER_MS).unref();
}

function mergeLines(merge: Merge, dryRun: boolean): string[] {
  const next = merge.clone ? resumeLines(merge.clone) : [`Read it: memoryctl show ${merge.ref}`];
  return [...mergeSummary(merge, dryRun), ...(dryRun ? [] : next)];
}
