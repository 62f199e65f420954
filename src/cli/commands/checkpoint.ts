import type { Command } from 'commander';
import type { Checkpoint, CheckpointOptions } from '../../app/checkpoint.js';
import { stripControls } from '../../core/frame.js';
import { size } from '../../core/tokens.js';
import { interruptible, timeoutOption } from '../codex.js';
import { example, perform, threadOption } from '../perform.js';
import { formatThread, paint } from '../terminal.js';

export function addCheckpoint(program: Command): void {
  program
    .command('checkpoint')
    .summary('make a fresh state of a Codex thread (spends Codex quota)')
    .description(
      'Has your Codex compact a temporary fork of the thread, which spends its quota. The thread is only read.',
    )
    .addOption(threadOption())
    .addOption(timeoutOption())
    .addHelpText('after', example('checkpoint --thread 7f3a91c2'))
    .action((options: CheckpointOptions, command: Command) =>
      perform(command, (memory) => interruptible(true, (signal) => memory.checkpoint({ ...options, signal })), render),
    );
}

function render({ ref, kind, bytes, thread, next }: Checkpoint): string[] {
  return [
    `Made ${ref} (${kind === 'opaque' ? 'encrypted' : 'text'}, ${size(bytes)}) from all that ${formatThread(thread.host, thread.id)} knows now. The thread is unchanged.`,
    `Resume from it: ${paint('bold', stripControls(next))}`,
  ];
}
