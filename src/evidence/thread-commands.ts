import { RUNS_HOST, type CommandRecord } from '../core/records.js';
import { isOwnOutput } from '../filters/command-line.js';
import { historyOf, type Positioned } from '../store/history.js';
import type { Store } from '../store/store.js';
import { threadByKey, threadsBeside } from '../store/threads.js';

/** A command, and the thread in which it has that position. */
export type ThreadCommand = Positioned<CommandRecord> & { thread: number };

const COMMANDS_READ = 1000;

/** The thread's commands, and among them by time what was run through memoryctl in its workspace since it began. */
export function commandsFor(store: Store, thread: number): ThreadCommand[] {
  const recent = (key: number): ThreadCommand[] =>
    historyOf<CommandRecord>(store, key, { tags: ['command'], limit: COMMANDS_READ, last: true }).map((each) => ({
      ...each,
      thread: key,
    }));
  const began = historyOf(store, thread, { limit: 1 })[0]?.record.at ?? Infinity;
  const runs = threadsBeside(store, thread)
    .filter((key) => key !== thread && threadByKey(store, key).host === RUNS_HOST)
    .flatMap(recent)
    .filter(({ record }) => record.tree && (record.at ?? 0) >= began);
  if (runs.length === 0) return recent(thread);
  // The transcript's own line for such a run is a second copy of it, with no tree.
  const own = recent(thread).filter(({ record }) => !isOwnOutput(record.command));
  return [...own, ...runs].sort((a, b) => (a.record.at ?? 0) - (b.record.at ?? 0));
}
