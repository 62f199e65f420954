/** A workspace is named by the path of its git folder, or of its plain folder. One that lost its path gets a suffix. */
import { recordId } from './ids.js';

/** A repository as a transcript names it: its remote, and the commit that was checked out. */
export interface Origin {
  url: string;
  commit: string;
}

const REPLACED = / \(replaced [0-9a-f]{8}\)$/;
const GIT_FOLDER = /[/\\]\.git$/;

/** The top folder of a workspace, which it may no longer occupy. */
export function workspaceFolder(workspace: string): string {
  return workspace.replace(REPLACED, '').replace(GIT_FOLDER, '') || '/';
}

/** The name for a workspace whose path another has taken. `marks` tell it from others that were there. */
export function nameReplaced(workspace: string, ...marks: (string | null)[]): string {
  return `${workspace} (replaced ${recordId(...marks).slice(0, 8)})`;
}
