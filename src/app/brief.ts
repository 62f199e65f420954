import { describeBreak, openBreaks, repairCommand } from '../briefing/losses-wording.js';
import { briefOf } from '../recall/brief.js';
import type { Thread } from '../store/threads.js';
import { gitStatus } from '../workspace/git.js';
import { workspaceOf } from '../workspace/locate.js';
import { positive, type Context } from './context.js';
import { embedInBackground } from './embed.js';
import { sync } from './import/sync.js';
import { handleOf, threadToRead } from './naming.js';
import { breakInfos, ownStates } from './status.js';
import { currentTrees } from './trees.js';
import type { BriefOptions } from './types.js';

/** Under the 10,000 characters that Claude Code lets a hook add. */
const BRIEF_BUDGET = 2400;

export function brief(context: Context, options: BriefOptions): { brief: string } {
  const budget = positive('budget', options.budget ?? BRIEF_BUDGET);
  sync(context, { threads: [options.thread] });
  embedInBackground(context);
  return { brief: threadBrief(context, threadToRead(context, options.thread), budget) };
}

/** The brief of what the store holds now; it imports nothing. */
export function threadBrief(context: Context, thread: Thread, budget: number): string {
  const { store } = context;
  const states = ownStates(store, thread);
  const loss = openBreaks(breakInfos(context, thread, states)).find((each) => each.kind !== 'drift');
  const alarm = loss && `${describeBreak(loss)} The user can repair it: ${repairCommand(loss)}`;
  const folder = thread.cwd && workspaceOf(thread.cwd) !== context.workspace ? thread.cwd : context.cwd;
  const git = gitStatus(folder, context.env);
  return briefOf(store, {
    thread,
    handle: handleOf(store, thread),
    states,
    alarm,
    git,
    treeFor: currentTrees(context),
    budget,
    now: Date.now(),
  });
}
