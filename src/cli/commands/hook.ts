import type { Command } from 'commander';
import { example } from '../perform.js';

/** For the help, and for unusual spellings: the launcher sends `memoryctl hook <host>` to a smaller bundle. */
export function addHook(program: Command): void {
  program
    .command('hook')
    .summary("answer a host's hook; setup installs the call")
    .description(
      "Reads a hook's payload on stdin, and prints what the agent should be told. It always exits 0; doctor shows its faults.",
    )
    .argument('[host]', 'the host that calls it, such as claude')
    .option('--filter-output', 'replace long successful output with its filtered form (claude only)')
    .allowUnknownOption()
    .allowExcessArguments()
    .addHelpText('after', example('hook claude < payload.json'))
    .action(async (host: string | undefined, { filterOutput }: { filterOutput?: boolean }, command: Command) => {
      const { runHook } = await import('../../hooks/hook.js');
      await runHook(host ?? '', [...command.args.slice(1), ...(filterOutput ? ['--filter-output'] : [])]);
    });
}
