import type { Command } from 'commander';
import { joinLines, type Lines } from '../../core/labels.js';
import { count, size } from '../../core/tokens.js';
import type { Collected, GcOptions } from '../../maintenance/types.js';
import { example, printResult, withMemory } from '../perform.js';

export function addGc(program: Command): void {
  program
    .command('gc')
    .summary('give unused space back, and expire old originals')
    .description(
      'Compacts the store and removes what interrupted commands left behind. With --older-than it also removes old ' +
        'outputs, patches and tool results for good. Messages, states, command lines and exit codes always stay.',
    )
    .option('--older-than <age>', 'expire the originals older than this, such as 90d, or from before a date')
    .option('--dry-run', 'only say what would be removed')
    .addHelpText('after', example('gc', 'gc --older-than 90d --dry-run'))
    .action(async (options: GcOptions, command: Command) => {
      const collected = await withMemory(command, (memory) => memory.gc(options));
      if (!collected.wiped && !options.dryRun) process.exitCode = 1;
      printResult(command, collected, () => render(collected, options));
    });
}

function render(collected: Collected, { olderThan, dryRun }: GcOptions): Lines {
  const { expired, expiredBytes, unplaced, leftovers, bytesBefore, bytesAfter } = collected;
  const left = joinLines(
    [unplaced > 0 && count(unplaced, 'record'), leftovers.length > 0 && count(leftovers.length, 'temporary file')],
    ' and ',
  );
  const next = olderThan === undefined ? ' To see what old outputs take: memoryctl gc --older-than 90d --dry-run' : '';
  return [
    olderThan !== undefined &&
      `${dryRun ? 'Would expire' : 'Expired'} ${count(expired, 'original')} (${size(expiredBytes)} uncompressed).`,
    left && `${dryRun ? 'Would remove' : 'Removed'} ${left} of interrupted commands.`,
    dryRun
      ? `The store takes ${size(bytesBefore)}. Nothing was changed.`
      : `The store took ${size(bytesBefore)}, and now takes ${size(bytesAfter)}.${next}`,
  ];
}
