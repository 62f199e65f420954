/** The first argument after the global options, which should be a command's name. `search` counts as `recall`. */
export function findCommandName(args: string[]): string | undefined {
  let at = 0;
  while (args[at] === '--json' || args[at] === '-C') at += args[at] === '-C' ? 2 : 1;
  return args[at] === 'search' ? 'recall' : args[at];
}
