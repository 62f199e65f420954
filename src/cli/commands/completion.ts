import { Argument, Option, type Command } from 'commander';
import { complete } from '../completion/complete.js';
import { SCRIPTS } from '../completion/scripts.js';
import { example } from '../perform.js';

export function addCompletion(program: Command, buildProgram: () => Promise<Command>): void {
  program
    .command('completion')
    .description('print the script that makes a shell complete commands, options, threads and states')
    .addArgument(new Argument('<shell>', 'the shell').choices(Object.keys(SCRIPTS)))
    .addOption(new Option('--line <text>').hideHelp()) // how the scripts ask what may come next
    .addHelpText(
      'after',
      example(
        'completion bash >> ~/.bashrc',
        'completion zsh >> ~/.zshrc',
        'completion fish > ~/.config/fish/completions/memoryctl.fish',
      ),
    )
    .action(async (shell: keyof typeof SCRIPTS, { line }: { line?: string }, command: Command) => {
      if (line === undefined) {
        const script = SCRIPTS[shell];
        process.stdout.write(command.optsWithGlobals().json ? `${JSON.stringify({ shell, script })}\n` : script);
        return;
      }
      const found = await complete(await buildProgram(), line, process.env);
      const lines =
        typeof found === 'string' ? [found] : ['words', ...found.map(({ word, note }) => `${word}\t${note}`)];
      process.stdout.write(`${lines.join('\n')}\n`);
    });
}
