/** Commands for a person to paste into their shell. On Windows one line must suit both cmd.exe and PowerShell 5.1. */
import { quote } from 'shell-quote';

const PLAIN_WORD = /^[\w.:\\/-]+$/;
/** Characters that cmd.exe or PowerShell expands or treats as a quote, even inside double quotes. */
const SPECIAL_IN_QUOTES = /["$`%!\u2018-\u201e]/g;

/** Quotes one argument, such as a path. */
export function quoteWord(word: string): string {
  if (process.platform !== 'win32') return quote([word]);
  return PLAIN_WORD.test(word) ? word : `"${word}"`;
}

/** One line that runs the commands in order; in `folder`, if one is given. */
export function joinCommands(commands: string[][], folder?: string): string {
  if (process.platform !== 'win32') {
    return [...(folder === undefined ? [] : [['cd', folder]]), ...commands].map((words) => quote(words)).join(' && ');
  }
  // cmd.exe cannot make a network path its current folder.
  const worksInCmd = folder === undefined || (folder.search(SPECIAL_IN_QUOTES) < 0 && !folder.startsWith('\\\\'));
  const plain = commands.flat().every((word) => PLAIN_WORD.test(word));
  return worksInCmd && plain ? joinForCmd(commands, folder) : joinForPowerShell(commands, folder);
}

/** PowerShell 5.1 has no `&&`, and its `cd` no `/d`. Both shells pass one quoted argument on to cmd.exe as it is. */
function joinForCmd(commands: string[][], folder: string | undefined): string {
  const change = folder === undefined ? [] : [`cd /d ${folder.replace(/[&^()]/g, '^$&')}`];
  const steps = [...change, ...commands.map((words) => words.join(' '))];
  return steps.length > 1 ? `cmd /d /c "${steps.join(' && ')}"` : steps.join('');
}

/** For words that need quotes of their own. The policy lets this one process run the `.ps1` shims that npm writes. */
function joinForPowerShell(commands: string[][], folder: string | undefined): string {
  const steps = [
    ...(folder === undefined ? [] : [['Set-Location', '-ErrorAction', 'Stop', '-LiteralPath', folder]]),
    ...commands,
  ];
  const script = steps.map((words) => words.map(quoteForPowerShell).join(' ')).join('; ');
  return `powershell -NoProfile -ExecutionPolicy RemoteSigned -Command "${script}"`;
}

function quoteForPowerShell(word: string): string {
  if (PLAIN_WORD.test(word)) return word;
  const text = word.replaceAll("'", "''").replace(SPECIAL_IN_QUOTES, (mark) => `'+[char]${mark.charCodeAt(0)}+'`);
  return word.search(SPECIAL_IN_QUOTES) < 0 ? `'${text}'` : `('${text}')`;
}
