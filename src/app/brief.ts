import { renderBrief } from '../briefing/brief.js';
import { describeBreak, openBreaks, repairCommand } from '../briefing/losses-wording.js';
import { readWork } from '../briefing/work.js';
import { PROJECT_BRIEF_BUDGET, readProjectBriefBudget } from '../context/config.js';
import type { Context } from '../context/context.js';
import { UsageError } from '../core/errors.js';
import { sanitize } from '../core/frame.js';
import { formatRef } from '../core/ids.js';
import { positive, type ThreadOption } from '../core/options.js';
import { BYTES_PER_TOKEN } from '../core/tokens.js';
import { currentTrees } from '../evidence/current-trees.js';
import { failingChecks } from '../evidence/failures.js';
import { buildProjectBrief } from '../handoff/project-brief.js';
import { listCallerIds } from '../hosts/runtimes.js';
import { sync } from '../import/sync.js';
import { embedInBackground } from '../search/embedding/background.js';
import { readHistory } from '../store/history.js';
import { listStoredThreads } from '../store/threads.js';
import { breakInfos } from '../threads/breaks.js';
import { callerThread, threadToRead } from '../threads/default-thread.js';
import { readGitStatus } from '../threads/folder.js';
import { formatThreadHandle } from '../threads/names.js';

export interface BriefOptions extends ThreadOption {
  budget?: number;
  /** The project brief, which a new session is told, instead of one thread's. */
  project?: boolean;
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
  if (options.project && options.thread !== undefined)
    throw new UsageError('--project is the brief of the whole project, so it takes no --thread.');
  if (options.project) return projectBrief(context, options);
  sync(context, { threads: [options.thread] });
  embedInBackground(context);
  const { store } = context;
  if (options.thread === undefined && (isCallerNew(context) || hasOnlyPins(context))) {
    const project = projectBrief(context, options);
    if (project.brief) return project;
  }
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

/** Turning the project brief off stops only the hooks from giving it. */
function projectBrief(context: Context, options: BriefOptions): Brief {
  const { least, usual } = PROJECT_BRIEF_BUDGET;
  const budget = options.budget ?? (readProjectBriefBudget(context) || usual);
  if (budget < least)
    throw new UsageError(`A budget of ${budget} is too small for the project brief. Give at least ${least}.`);
  const brief = buildProjectBrief(context, budget * BYTES_PER_TOKEN, { callers: listCallerIds(context.env) });
  return { brief, failing: [], open: [] };
}

function hasOnlyPins(context: Context): boolean {
  return (
    !callerThread(context) && listStoredThreads(context.store, context.workspace).every(({ kind }) => kind === 'pins')
  );
}

/** Whether an agent is asking in its first turn, before it has done anything that its own brief would tell. */
function isCallerNew(context: Context): boolean {
  const caller = callerThread(context);
  if (!caller) return listCallerIds(context.env).length > 0;
  const { store } = context;
  const past = readHistory(store, caller.key, { tags: ['user', 'state', 'edit', 'plan'], limit: 2 });
  const isFirstTurn = past.length < 2 && past.every(({ record }) => record.type === 'message');
  return isFirstTurn && caller.parent === null && failingChecks(store, caller.key, currentTrees(context)).length === 0;
}
