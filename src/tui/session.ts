import type { Memory } from '../app/memory.js';
import type { LossReport } from '../briefing/losses-wording.js';
import type { Merge } from '../handoff/types.js';
import type { ThreadInfo } from '../threads/types.js';
import type { Navigator } from './navigator.js';

/** How the command line words things, so that the browser says the same. */
export interface Wording {
  when(at: string | null): string;
  folder(path: string | null): string;
  merge(merge: Merge, dryRun: boolean): string[];
}

/** What every screen works with. */
export interface Session {
  memory: Memory;
  navigator: Navigator;
  wording: Wording;
  /** The hosts that a clone can be written for. */
  hosts: string[];
  /** Whether threads of all projects are listed. */
  all: boolean;
  /** The losses found so far, by `threadSelector`. */
  losses: Map<string, LossReport>;
  /** The merges made so far. */
  merges: Merge[];
}

export type ThreadName = Pick<ThreadInfo, 'host' | 'id'>;

/** The selector that identifies exactly this thread to `Memory`. */
export function threadSelector({ host, id }: ThreadName): string {
  return `${host}:${id}`;
}

/** Looks for a thread's breaks, unless that has been done. It reads every summary, so it is the slow part of a screen. */
export async function findBreaks(session: Session, thread: ThreadName): Promise<void> {
  const key = threadSelector(thread);
  if (session.losses.has(key)) return;
  const { threads } = await session.memory.status({ thread: key });
  session.losses.set(key, threads[0] ?? { breaks: [], compared: [], uncompared: [] });
  session.navigator.redraw();
}
