import type { ThreadKey } from '../core/records.js';
import { readOverviewRows } from '../store/history.js';
import type { Store } from '../store/store.js';
import type { Thread } from '../store/threads.js';
import type { Turn } from './turns.js';
import { readTurns } from './work.js';

/** The end of a thread's work, which is all that the project brief needs. It costs the same for any length of thread. */
export interface RecentThread extends ThreadKey, Pick<Thread, 'cwd' | 'branch' | 'activeAt' | 'automated'> {
  /** The title that it was given, else its first request. Not masked. */
  title: string | null;
  /** Its last turns. The first has no request if its start was not read. */
  turns: Turn[];
  /** Only the ends of its transcript were read, so `turns` may be empty although it has some. */
  isPartial?: boolean;
}

/** How many of a thread's last records its last turns are made from. */
export const RECENT_RECORDS = 500;

/** @internal */
export function readRecentThread(store: Store, thread: Thread): RecentThread {
  const title = thread.title ?? readOverviewRows(store, [thread.key])[0]?.[1] ?? null;
  return { ...thread, title, turns: readTurns(store, thread, { limit: RECENT_RECORDS, last: true }) };
}
