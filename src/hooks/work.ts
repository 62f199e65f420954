import fs from 'node:fs';
import { openContext, type Context } from '../context/context.js';
import type { Notice } from '../context/hook-call.js';
import { stripControls } from '../core/frame.js';
import { connect } from '../store/open.js';
import { MIGRATIONS } from '../store/schema.js';
import type { Payload } from './payload.js';

/** What a payload calls for. */
export interface Jobs {
  compacted: boolean;
  resumed: boolean;
  awaited: boolean;
  tree: boolean;
  filter: boolean;
}

const NO_BRIEF = 'memoryctl could not give the agent its brief after this compaction. To see why: memoryctl doctor';

/** The hook's output. A job that fails is reported, and the other still answers. */
export async function work(payload: Payload, jobs: Jobs, report: (error: unknown) => Promise<void>): Promise<string> {
  // The agent may have removed the folder that it stood in. That costs a command its tree, but not the thread its brief.
  const isThere = fs.existsSync(payload.cwd);
  const context = openContext({ cwd: isThere ? payload.cwd : process.cwd() });
  try {
    const filtered = isThere && (await afterCommand(context, payload, jobs).catch(report));
    const { agent, user } = await noticeFor(context, payload, jobs).catch(async (error: unknown): Promise<Notice> => {
      await report(error);
      return jobs.compacted ? { user: NO_BRIEF } : {};
    });
    if (!agent && !user && !filtered) return '';
    const stderr = payload.response.stderr ?? '';
    const hookSpecificOutput = {
      hookEventName: payload.event,
      additionalContext: agent || undefined,
      updatedToolOutput: filtered ? { stdout: filtered, stderr, interrupted: false } : undefined,
    };
    const answer = { ...((agent || filtered) && { hookSpecificOutput }), systemMessage: user && stripControls(user) };
    return `${JSON.stringify(answer)}\n`;
  } finally {
    context.close();
  }
}

/** Shows `doctor` that SQLite loads, and which format of store this program has. */
export function probe(): string {
  connect(':memory:').close();
  return `${JSON.stringify({ format: MIGRATIONS.length })}\n`;
}

async function noticeFor(context: Context, payload: Payload, jobs: Jobs): Promise<Notice> {
  if (!jobs.compacted && !jobs.resumed && !jobs.awaited) return {};
  const { afterCompaction, afterResume, afterSummary } = await import('./compaction.js');
  if (jobs.compacted) return afterCompaction(context, payload, Boolean(payload.hooks.savesSummaryLate));
  return (jobs.resumed ? afterResume : afterSummary)(context, payload);
}

/** Gives the output to show instead, if there is one. */
async function afterCommand(context: Context, payload: Payload, jobs: Jobs): Promise<string | undefined> {
  const { ended } = payload;
  if (!ended || (!jobs.tree && !jobs.filter)) return undefined;
  const { isOffLimits, leaveTreeMark, treeAfter } = await import('../runs/hook-tree-marks.js');
  if (isOffLimits(context)) return undefined;
  const tree = jobs.tree ? treeAfter(context, ended) : undefined;
  if (jobs.filter) return (await import('./filter-output.js')).filterEnded(context, ended, tree);
  if (tree) leaveTreeMark(context, payload, ended, tree);
  return undefined;
}
