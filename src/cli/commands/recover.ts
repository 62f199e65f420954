import type { Command } from 'commander';
import type { RecoverOptions } from '../../runs/types.js';
import { example, threadOption, withMemory } from '../perform.js';
import { writeOut } from '../terminal.js';
import { remoteOption } from './run.js';

export function addRecover(program: Command): void {
  program
    .command('recover')
    .summary("print a record's original, byte for byte")
    .description(
      "Prints a command's whole output, or another record's original, byte for byte. Secrets are not masked.",
    )
    .argument('<ref>', 'a ref, or a state such as n103')
    .option('--lines <a-b>', 'only these lines, counting from 1')
    .option('--grep <pattern>', 'only the lines that match this regular expression')
    .addOption(threadOption())
    .addOption(remoteOption())
    .addHelpText('after', example('recover c_812f --grep "TypeError|FAILED"'))
    .action((ref: string, options: RecoverOptions, command: Command) =>
      withMemory(command, async (memory) => {
        for await (const part of memory.recoverStream(ref, options)) await writeOut(part);
      }),
    );
}
