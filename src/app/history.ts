import type { Context } from '../context/context.js';
import { UsageError } from '../core/errors.js';
import { sanitize } from '../core/frame.js';
import { positive } from '../core/options.js';
import { count, oneLine } from '../core/tokens.js';
import { sync } from '../import/sync.js';
import { findFileEdits } from '../threads/file-edits.js';
import { describeEditedTurn, findEditedTurns, type FileTurn } from '../threads/file-history.js';

export interface HistoryOptions {
  /** Only this many of the newest turns. Default: all. */
  limit?: number;
}

const MAX_PATH_CHARACTERS = 4096;
const NAMESAKES_BYTES = 400;

/** The turns of this project that edited a file, or any file in a folder, newest first. */
export function history(context: Context, name: string, options: HistoryOptions): FileTurn[] {
  if (name.trim() === '' || name.includes('\0') || name.length > MAX_PATH_CHARACTERS)
    throw new UsageError(
      `"${oneLine(sanitize(name), 60)}" is not a path. Name a file, such as: memoryctl history README.md`,
    );
  const limit = options.limit === undefined ? Infinity : positive('limit', options.limit);
  sync(context);
  const { store } = context;
  return store.read(() => {
    const { edits, namesakes } = findFileEdits(context, name);
    if (edits.length === 0 && namesakes.length > 0)
      context.warn(`Other files of that name were edited: ${oneLine(sanitize(namesakes.join(', ')), NAMESAKES_BYTES)}`);
    const turns = findEditedTurns(store, edits);
    if (turns.length > limit)
      context.warn(`Not shown: ${count(turns.length - limit, 'older turn')}. A limit of ${turns.length} gives all.`);
    return turns.slice(0, limit).map(describeEditedTurn);
  });
}
