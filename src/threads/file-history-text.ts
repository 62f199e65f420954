import { escapeTags, sanitize } from '../core/frame.js';
import { shortThreadId } from '../core/ids.js';
import { formatAgo } from '../core/labels.js';
import { oneLine } from '../core/tokens.js';
import type { FileTurn } from './file-history.js';

export const HISTORY_LIMIT = 10;
const FILES_BYTES = 200;

/** Two or more lines for each turn. The files are named if they differ between turns, as for a folder. */
export function renderFileTurns(turns: FileTurn[]): string[] {
  const hasSeveralFiles = new Set(turns.flatMap(({ files }) => files)).size > 1;
  return turns.flatMap(({ ref, at, host, thread, branch, files, text }) => {
    const origin = [`${host} ${shortThreadId(thread)}`, branch].filter(Boolean).join(', ');
    const edited = hasSeveralFiles ? [`Edited: ${oneLine(files.join(', '), FILES_BYTES)}`] : [];
    const lines = [...text.split('\n'), ...edited].filter(Boolean).map((line) => `    ${line}`);
    return [`${ref}  ${formatAgo(at)}  ${oneLine(sanitize(origin), FILES_BYTES)}`, ...lines].map(escapeTags);
  });
}

export function describeNoEdits(file: string): string {
  return `No turn of this project edited ${oneLine(sanitize(file), FILES_BYTES)}. Changes made by shell commands are not known.`;
}
