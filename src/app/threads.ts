import { readOverviews, type Overview } from '../briefing/overview.js';
import type { Context } from '../context/context.js';
import { sync } from '../import/sync.js';
import { listStoredThreads } from '../store/threads.js';
import { threadInfos } from '../threads/names.js';
import type { ThreadInfo } from '../threads/types.js';

export interface ThreadsOptions {
  /** Beyond this project. */
  all?: boolean;
  subagents?: boolean;
}

export type ThreadSummary = ThreadInfo & Overview;

export function listThreads(context: Context, { all, subagents }: ThreadsOptions): ThreadSummary[] {
  sync(context, { all });
  const threads = listStoredThreads(context.store, all ? undefined : context.workspace);
  const wanted = threads.filter(
    (thread) => thread.parent === null || (subagents && thread.kind !== 'run' && thread.kind !== 'pins'),
  );
  const overviews = readOverviews(context.store, wanted);
  return threadInfos(context.store, wanted).map((info, index) => Object.assign(info, overviews[index]));
}
