import type { Command } from 'commander';
import { stripControls } from '../../core/frame.js';
import { count, size } from '../../core/tokens.js';
import { quoteWord } from '../../io/command-text.js';
import type { Backup } from '../../maintenance/types.js';
import { example, perform } from '../perform.js';

export function addBackup(program: Command): void {
  program
    .command('backup')
    .summary('copy the whole store to one file, which import restores')
    .description(
      'Writes the store as it is at one instant, while other processes go on writing, and reads the copy back. ' +
        'It holds originals, unmasked. An earlier backup of that name is replaced; any other file is left alone.',
    )
    .argument('<file>', 'where to write it')
    .addHelpText('after', example('backup ~/memory-backup.db', 'import ~/memory-backup.db'))
    .action((file: string, _: unknown, command: Command) => perform(command, (memory) => memory.backup(file), render));
}

function render({ path, bytes, threads, records }: Backup): string[] {
  return [
    `Backed up ${count(threads, 'thread')} and ${count(records, 'record')} (${size(bytes)}), secrets included.`,
    `To restore: memoryctl import ${quoteWord(stripControls(path))}`,
  ];
}
