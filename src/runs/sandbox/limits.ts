import path from 'node:path';
import { isWithin } from '../../io/files.js';

/** What one run may do. Paths are real and absolute. */
export interface Limits {
  /** The working folder: the one that the code may write in. */
  root: string;
  cwd: string;
  /** Read-only, although inside the working folder. */
  guarded: string[];
  /** Must stay readable, although the shared temporary folder is hidden. */
  needed: string[];
  /** A temporary folder for this run alone. The command gets its `tmp` subfolder. */
  scratch: string;
  network: boolean;
}

/** The operating system's way to confine a process. */
export interface Sandbox {
  /** The words that go before a command. */
  prefix: string[];
  /** The private temporary folder, as the command sees it. */
  temp: string;
  /** A folder to put first on the command's PATH. */
  programs?: string;
}

/** The folders that lie between `top` and `file`, outermost first. */
export function foldersBetween(top: string, file: string): string[] {
  const parent = path.dirname(file);
  return parent !== top && isWithin(top, parent) ? [...foldersBetween(top, parent), parent] : [];
}
