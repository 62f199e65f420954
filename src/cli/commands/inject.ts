import { Option, type Command } from 'commander';
import type { InjectOptions } from '../../app/inject.js';
import { shortThreadId } from '../../core/ids.js';
import { describeInjection } from '../../core/injection.js';
import { example, perform } from '../perform.js';

export function addInject(program: Command): void {
  program
    .command('inject')
    .summary('give a state or a bundle to a thread that is running')
    .description(
      "Gives a state or a bundle to a thread that is running, and starts no turn. Codex's daemon appends it to the thread, which cannot be undone. Other hosts get it as text from their next hook. For a thread's own lost past, use repair.",
    )
    .argument('<state>', 'such as 7f3a91c2@n3, the ref of a merge, or the file of a bundle')
    .option('--into <thread>', "the thread that gets it (default: the calling agent's)")
    .option('--purpose <text>', 'what the receiver is to use it for')
    .addOption(new Option('--thread <id>', 'the thread that a state such as n3 comes from'))
    .addHelpText(
      'after',
      example(
        'inject 7f3a91c2@n3 --into 2c90e1aa --purpose "review the token design"',
        'inject bundle.json --into 2c90e1aa',
      ),
    )
    .action((state: string, options: InjectOptions, command: Command) =>
      perform(
        command,
        (memory) => memory.inject(state, options),
        (result) => [
          ...describeInjection(result),
          result.delivery && `More: memoryctl states --thread ${shortThreadId(result.thread)}`,
        ],
      ),
    );
}
