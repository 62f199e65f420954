import { quote } from 'shell-quote';
import { realPath } from '../io/files.js';

/** A shell command that must run in `folder`, for someone who is in `from`. */
export function inFolder(folder: string, from: string, command: string): string {
  return realPath(folder) === realPath(from) ? command : `cd ${quote([folder])} && ${command}`;
}
