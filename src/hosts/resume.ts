import { realPath } from '../io/files.js';
import { joinCommands } from '../io/command-text.js';

/** The line that runs these commands in `folder`, one after another, for someone who is in `from`. */
export function resumeLine(folder: string, from: string, ...commands: string[][]): string {
  return joinCommands(commands, realPath(folder) === realPath(from) ? undefined : folder);
}
