import { Option, type Command } from 'commander';
import { openContext } from '../../context/context.js';
import type { HookCall } from '../../context/hook-call.js';
import { count } from '../../core/tokens.js';
import type { ImportOptions, ImportResult } from '../../import/types.js';
import { example, workingFolder, perform } from '../perform.js';
import { warn } from '../terminal.js';

export function addImport(program: Command): void {
  program
    .command('import')
    .summary('read transcripts, bundles, plain records, summaries and exports')
    .description("Reads files into the store, telling formats by content. With no path it reads every host's home.")
    .argument('[path...]', 'files, folders, or - for standard input; what they hold joins this project')
    .option('--at <time>', 'the time of what carries none of its own')
    .option('--thread <id>', 'the thread for what names none of its own')
    .addOption(new Option('--background <call>').hideHelp())
    .addHelpText('after', example('import', 'import summary.md --at 2026-08-19T10:00Z'))
    .action(act);
}

async function act(paths: string[], options: ImportOptions & { background?: string }, command: Command): Promise<void> {
  if (options.background === undefined) return perform(command, (memory) => memory.import(paths, options), render);
  const { importInBackground } = await import('../../import/background.js');
  importInBackground(openContext({ cwd: workingFolder(command) }), JSON.parse(options.background) as Partial<HookCall>);
}

function render({ threads, states, messages, commands, notes, skipped, keptOut }: ImportResult): string[] {
  for (const { file, line, reason } of skipped) warn(`Skipped ${file}${line > 0 ? `:${line}` : ''}: ${reason}`);
  const counts = Object.entries({ thread: threads, state: states, message: messages, command: commands, note: notes });
  const added = counts.filter(([, amount]) => amount > 0).map(([noun, amount]) => count(amount, noun));
  const summary = added.length > 0 ? `Imported ${added.join(', ')}.` : 'Nothing new to import.';
  const passed = skipped.length > 0 ? ` Skipped ${skipped.length}, listed above.` : '';
  return [`${summary}${passed}${keptOut ? keptOutLine(keptOut) : ''} Next: memoryctl status`];
}

function keptOutLine(keptOut: NonNullable<ImportResult['keptOut']>): string {
  const counts = Object.entries({
    'forgotten record': keptOut.forgottenRecords,
    'forgotten thread': keptOut.forgottenThreads,
    'excluded thread': keptOut.excludedThreads,
  });
  return ` Kept out: ${counts.flatMap(([noun, amount]) => (amount > 0 ? count(amount, noun) : [])).join(', ')}.`;
}
