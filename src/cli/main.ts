import { CommanderError } from 'commander';
import { ReadOnlyError } from '../context/context.js';
import { errorCode, MemoryctlError, errorMessage } from '../core/errors.js';
import { quoteWord } from '../io/command-text.js';
import { findCommandName } from './command-name.js';
import { buildProgram } from './program.js';
import { useStdoutStream } from './stdout.js';
import { warn } from './terminal.js';

/** These commands write to stdout only through `print`, so they need no stream. */
const DIRECT_OUTPUT_COMMANDS = ['recall', 'status', 'threads', 'states', 'log', 'diff'];

if (!DIRECT_OUTPUT_COMMANDS.includes(findCommandName(process.argv.slice(2)) ?? 'status')) useStdoutStream();
// With nothing left to do, this skips freeing the heap and the model piece by piece.
if (process.platform === 'linux') process.once('beforeExit', () => process.exit());

// For recall, a quoted query such as "-Cfoo is not found" is words, not an option.
const given = process.argv.slice(2);
const searching = findCommandName(given) === 'recall' && !given.includes('--');
const args = given.map((arg) => (searching && /^-[^-/\\=]\S*\s/.test(arg) && !/^-C[./~]/.test(arg) ? ` ${arg}` : arg));

buildProgram(args)
  .then((program) => program.parseAsync(args, { from: 'user' }))
  .catch((error: unknown) => {
    process.exitCode = report(error);
  });

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (process.env.MEMORYCTL_DEBUG) console.error(error);
  const again = error instanceof ReadOnlyError ? `\n  ${['memoryctl', ...given].map(quoteArgument).join(' ')}` : '';
  warn(
    `memoryctl: ${errorMessage(error)}${again}${error instanceof MemoryctlError ? '' : suggestFix(errorCode(error))}`,
  );
  return error instanceof MemoryctlError ? error.exitCode : 1;
}

/** A ref such as `@3` is plain in a POSIX shell. PowerShell would expand it, so there it stays quoted. */
function quoteArgument(word: string): string {
  return process.platform === 'win32' ? quoteWord(word) : quoteWord(word).replaceAll('\\@', '@');
}

function suggestFix(code: string): string {
  if (code === 'SQLITE_FULL' || code === 'ENOSPC')
    return '. Free some disk space and run the command again; nothing was lost.';
  if (code.startsWith('SQLITE_BUSY')) return '. Another memoryctl is writing to the store; run the command again.';
  if (code.startsWith('SQLITE_IOERR')) return '. The disk may be full or failing. To check the store: memoryctl doctor';
  if (code.startsWith('SQLITE_')) return '. The store may be damaged. To check it: memoryctl doctor';
  return code
    ? ''
    : '. If memoryctl doctor finds no damage, this is a fault in memoryctl; MEMORYCTL_DEBUG=1 shows where.';
}
