import { renderBrief } from '../briefing/brief.js';
import { describeBreak, openBreaks, repairCommand } from '../briefing/losses-wording.js';
import { readWork } from '../briefing/work.js';
import type { Context } from '../context/context.js';
import { sanitize } from '../core/frame.js';
import { formatRef } from '../core/ids.js';
import { positive, type ThreadOption } from '../core/options.js';
import { BYTES_PER_TOKEN } from '../core/tokens.js';
import { currentTrees } from '../evidence/current-trees.js';
import { sync } from '../import/sync.js';
import { embedInBackground } from '../search/embedding/background.js';
import { breakInfos } from '../threads/breaks.js';
import { threadToRead } from '../threads/default-thread.js';
import { readGitStatus } from '../threads/folder.js';
import { formatThreadHandle } from '../threads/names.js';

export interface BriefOptions extends ThreadOption {
  budget?: number;
}

export interface Brief {
  brief: string;
  /** The builds, tests, lints and type checks whose failure nothing has settled, oldest first. */
  failing: { ref: string; command: string; tests: string[] }[];
  /** The unfinished steps of the latest to-do list or summary, until a turn has gone by without them. */
  open: { text: string }[];
}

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
      handle: formatThreadHandle(store, thread),
      bytes: budget * BYTES_PER_TOKEN,
      now: Date.now(),
      git: readGitStatus(context, thread),
      alarm: loss && `${describeBreak(loss)} The user can repair it: ${repairCommand(loss)}`,
    }),
    failing: work.failing.map(({ run: { record }, tests }) => ({
      ref: formatRef(record),
      command: sanitize(record.command),
      tests: tests.map(sanitize),
    })),
    open: (work.open?.steps ?? []).map((step) => ({ text: sanitize(step) })),
  };
}
