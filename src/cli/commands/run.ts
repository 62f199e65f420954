import { isDeepStrictEqual } from 'node:util';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { UsageError } from '../../core/errors.js';
import { listInheritedDescriptors } from '../../runs/descriptors.js';
import type { FilterOptions, OutputOptions, RunOptions } from '../../runs/types.js';
import { refuseAlteredText } from '../exact-text.js';
import { example, perform, printResult, wholeNumber, withMemory } from '../perform.js';
import { isTerminal } from '../stdout.js';
import { writeOut } from '../terminal.js';

export function addRun(program: Command): void {
  const command = program
    .command('run')
    .summary('run a command: short output now, the original on demand')
    .description(
      'Runs a command and prints what matters of its output. The original is kept. Exits as the command did.',
    )
    .usage('[options] -- <command...>')
    .argument('<command...>', 'the program and its arguments, passed on as they are')
    .option('--quiet', 'on success, print only a tick and the label')
    .option('--label <text>', 'what --quiet calls the command (default: the command)')
    .showHelpAfterError("The command's own options go after --, as in: memoryctl run -- pytest -q")
    .addHelpText('after', example('run -- pytest -q', 'run --quiet --label lint -- npm run lint'))
    .action((argv: string[], options: RunOptions) => act(command, argv, options));
  addOutputOptions(command);
}

export function addFilter(program: Command): void {
  const command = program
    .command('filter')
    .description('shorten the output on standard input, as run does')
    .option('--command <text>', 'the command that printed it, which helps to pick the filter')
    .option('--exit-code <n>', "that command's exit code (default: unknown)", exitCode)
    .addHelpText('after', example('filter --command "make test" --exit-code 2 < test.log'))
    .action((options: FilterOptions) => {
      if (process.stdin.isTTY)
        throw new UsageError('filter reads standard input. Pipe an output into it, or use: memoryctl run -- <command>');
      return perform(
        command,
        (memory) => memory.filter(process.stdin, { ...options, ...uncutOutput(command) }),
        ({ text }) => [text],
      );
    });
  addOutputOptions(command);
}

export function remoteOption(): Option {
  return new Option('--remote <url>', 'use this memoryctl server, with the token in MEMORYCTL_TOKEN');
}

function addOutputOptions(command: Command): void {
  command
    .option('--focus <text>', 'keep the lines that answer this text')
    .option('--budget <tokens>', 'the most output, at 4 bytes a token', wholeNumber)
    .addOption(remoteOption());
}

async function act(command: Command, argv: string[], options: RunOptions): Promise<void> {
  if (!isDeepStrictEqual(process.argv.slice(-argv.length), argv)) {
    throw new UsageError(
      `It is not clear which options are ${argv[0]}'s. Put memoryctl's first, then --, then the command.`,
    );
  }
  refuseAlteredText(argv);
  const descriptors = listInheritedDescriptors();
  // The command's status must be this one's, even if nobody reads its output any more.
  process.stdout.removeAllListeners('error').on('error', () => {});
  // Node resets an ignored SIGHUP at startup, so nohup is recognised by neither output being a terminal.
  const standIn = { ignoreHangUp: !isTerminal(1) && !isTerminal(2), descriptors };
  let interrupted = false;
  const onStart = (): void => {
    process.on('SIGINT', () => {
      interrupted = true;
    });
  };
  const result = await withMemory(command, (memory) =>
    memory.run(argv, { ...options, ...uncutOutput(command), onStart, standIn }),
  );
  process.exitCode = result.exitCode ?? 1;
  printResult(command, result, () => [result.text]);
  // A shell stops its loop or script only if the interrupted command died of the signal.
  if (interrupted && (isTerminal(0) || isTerminal(2)) && process.exitCode === 130)
    process.removeAllListeners('SIGINT').kill(process.pid, 'SIGINT');
}

function uncutOutput(command: Command): Pick<OutputOptions, 'onUncut'> {
  return command.optsWithGlobals().json ? {} : { onUncut: writeOut };
}

function exitCode(text: string): number {
  if (/^-?\d{1,10}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}
