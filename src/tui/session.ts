import type { Memory } from '../app/memory.js';
import type { Judgement } from '../briefing/losses-wording.js';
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
  /** Beyond this workspace. */
  all: boolean;
  /** Each thread's breaks, and what was compared, by `keyOf`, once they have been looked for. */
  judgements: Map<string, Judgement>;
  /** The merges made so far. */
  merges: Merge[];
}

export type ThreadName = Pick<ThreadInfo, 'host' | 'id'>;

/** Names the thread, and no other, to `Memory`. */
export function keyOf({ host, id }: ThreadName): string {
  return `${host}:${id}`;
}

/** Looks for a thread's breaks, unless that has been done. It reads every summary, so it is the slow part of a screen. */
export async function findBreaks(session: Session, thread: ThreadName): Promise<void> {
  const key = keyOf(thread);
  if (session.judgements.has(key)) return;
  const { threads } = await session.memory.status({ thread: key });
  session.judgements.set(key, threads[0] ?? { breaks: [], compared: [], uncompared: [] });
  session.navigator.redraw();
}
