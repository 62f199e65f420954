/** Chooses the commands that a hook acts on. This runs after every command, so it imports very little. */
import { isCheck } from '../filters/checks/steps.js';
import { isFileRead, isOwnOutput, parseSteps } from '../filters/command-line.js';
import type { EndedCommand } from '../hosts/runtime.js';

const NOISY_CHARACTERS = 2000;
const LONG_CHARACTERS = 4000;
/** These print files or patches, which the agent may need exactly. */
const SHOWS_FILES =
  /^(?:diff|gh pr diff|git (?:-.* )?(?:diff|show|blame|cat-file|format-patch|-p|--patch)|git (?:log|stash) (?:.* )?(?:-p|--patch|-L\S*))(?: |$)/;
/** The words that lead up to a program which prints a file's text. */
const BEFORE_PRINTER =
  /^(?:(?:do|then|else|\{|sudo) )*(?:.* (?:xargs|-exec) (?:.*? )?)?(?=(?:cat|head|tail|nl|bat|sed|awk|jq)(?: |$))/;

/** Whether to snapshot the working tree: the command is costly to rerun, and its result depends only on the files. */
export function needsTreeSnapshot({ command, output, slow }: EndedCommand): boolean {
  if (!(output.length >= NOISY_CHARACTERS || slow || isCheck(command))) return false;
  // git's output depends on more than the files. git, rm and mv can also change files without updating their times.
  return !isShownAsIs(command) && !parseSteps(command).some(({ words }) => /^(?:git|gh|rm|mv)$/.test(words[0] ?? ''));
}

export function needsFiltering({ command, output, succeeded }: EndedCommand): boolean {
  if (!succeeded || output.length < LONG_CHARACTERS) return false;
  return !parseSteps(command).some(({ words }) => showsFile(words.join(' '))) && !isShownAsIs(command);
}

/** Whether a step prints a file. Its command is then not filtered, since the output of its steps cannot be told apart. */
function showsFile(step: string): boolean {
  const before = BEFORE_PRINTER.exec(step)?.[0];
  return SHOWS_FILES.test(step) || (before !== undefined && isFileRead(step.slice(before.length)));
}

function isShownAsIs(command: string): boolean {
  return isFileRead(command) || isOwnOutput(command);
}
