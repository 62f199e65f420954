/** Which commands a hook acts on. This runs after every command, so it loads next to nothing. */
import type { EndedCommand } from '../context/hook-call.js';
import { isCheck } from '../filters/checks/steps.js';
import { isFileRead, isOwnOutput, stepsOf } from '../filters/command-line.js';

const NOISY_CHARACTERS = 2000;
const LONG_CHARACTERS = 4000;
/** These print files or patches, which the agent may need exactly. */
const SHOWS_FILES =
  /^(?:diff|gh pr diff|git (?:-.* )?(?:diff|show|blame|cat-file|format-patch|-p|--patch)|git (?:log|stash) (?:.* )?(?:-p|--patch|-L\S*))(?: |$)/;
/** The words that lead up to a program which prints a file's text. */
const BEFORE_PRINTER =
  /^(?:(?:do|then|else|\{|sudo) )*(?:.* (?:xargs|-exec) (?:.*? )?)?(?=(?:cat|head|tail|nl|bat|sed|awk|jq)(?: |$))/;

/** Whether the command is worth not running again, and its result can be tied to the files as they now are. */
export function isWorthATree({ command, output, slow }: EndedCommand): boolean {
  if (!(output.length >= NOISY_CHARACTERS || slow || isCheck(command))) return false;
  // What git prints depends on more than the files. It, rm and mv can also change them and leave no trace of when.
  return !isShownAsIs(command) && !stepsOf(command).some(({ words }) => /^(?:git|gh|rm|mv)$/.test(words[0] ?? ''));
}

export function isWorthFiltering({ command, output, succeeded }: EndedCommand): boolean {
  if (!succeeded || output.length < LONG_CHARACTERS) return false;
  return !stepsOf(command).some(({ words }) => showsFile(words.join(' '))) && !isShownAsIs(command);
}

/** One such step is enough, since the filter cannot tell its lines from those of the other steps. */
function showsFile(step: string): boolean {
  const before = BEFORE_PRINTER.exec(step)?.[0];
  return SHOWS_FILES.test(step) || (before !== undefined && isFileRead(step.slice(before.length)));
}

function isShownAsIs(command: string): boolean {
  return isFileRead(command) || isOwnOutput(command);
}
