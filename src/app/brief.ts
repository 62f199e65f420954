import fs from 'node:fs';
import { renderBrief } from '../briefing/brief.js';
import { describeBreak, openBreaks, repairCommand } from '../briefing/losses-wording.js';
import { readWork } from '../briefing/work.js';
import { displayable } from '../core/frame.js';
import { refOf } from '../core/ids.js';
import { BYTES_PER_TOKEN } from '../core/tokens.js';
import type { Thread } from '../store/threads.js';
import { gitStatus, type GitStatus } from '../workspace/git.js';
import { workspaceOf } from '../workspace/locate.js';
import { positive, type Context } from './context.js';
import { embedInBackground } from './embed.js';
import { sync } from './import/sync.js';
import { handleOf, threadToRead } from './naming.js';
import { breakInfos } from './status.js';
import { currentTrees } from './trees.js';
import type { Brief, BriefOptions } from './types.js';

/** Under the 10,000 characters that Claude Code lets a hook add. */
const BRIEF_BUDGET = 2400;

export function brief(context: Context, options: BriefOptions): Brief {
  const budget = positive('budget', options.budget ?? BRIEF_BUDGET);
  sync(context, { threads: [options.thread] });
  embedInBackground(context);
  const { store } = context;
  const thread = threadToRead(context, options.thread);
  const work = store.read(() => readWork(store, thread, { treeFor: currentTrees(context) }));
  const loss = openBreaks(breakInfos(context, thread, work.states)).find((each) => each.kind !== 'drift');
  return {
    brief: renderBrief(work, {
      handle: handleOf(store, thread),
      bytes: budget * BYTES_PER_TOKEN,
      now: Date.now(),
      git: readGitStatus(context, thread),
      alarm: loss && `${describeBreak(loss)} The user can repair it: ${repairCommand(loss)}`,
    }),
    failing: work.failing.map(({ run: { record }, tests }) => ({
      ref: refOf(record),
      command: displayable(record.command),
      tests: tests.map(displayable),
    })),
    open: (work.open?.steps ?? []).map((step) => ({ text: displayable(step) })),
  };
}

/** Where the thread's files are now: in its own folder, or here if that is gone and this is its workspace. */
export function findThreadFolder(context: Context, thread: Thread | undefined): string | undefined {
  if (!thread?.cwd) return context.cwd;
  if (fs.existsSync(thread.cwd) && fs.statSync(thread.cwd).isDirectory()) return thread.cwd;
  return workspaceOf(thread.cwd) === context.workspace ? context.cwd : undefined;
}

export function readGitStatus(context: Context, thread: Thread): GitStatus | null {
  const folder = findThreadFolder(context, thread);
  return folder === undefined ? null : gitStatus(folder, context.env);
}
