/** The first argument after the global options: a command's name, if the arguments are right. */
export function commandIn(args: string[]): string | undefined {
  let at = 0;
  while (args[at] === '--json' || args[at] === '-C') at += args[at] === '-C' ? 2 : 1;
  return args[at];
}
