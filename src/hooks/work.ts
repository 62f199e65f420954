import fs from 'node:fs';
import { openContext, type Context } from '../context/context.js';
import type { Notice } from '../context/hook-call.js';
import { stripControls } from '../core/frame.js';
import { connect } from '../store/open.js';
import { MIGRATIONS } from '../store/schema.js';
import type { Payload } from './payload.js';

/** The jobs to run for a payload. */
export interface Jobs {
  compacted: boolean;
  resumed: boolean;
  awaited: boolean;
  tree: boolean;
  filter: boolean;
}

const NO_BRIEF = 'memoryctl could not give the agent its brief after this compaction. To see why: memoryctl doctor';

/** Runs the jobs and returns the hook's output. If one fails, it is reported and the others still run. */
export async function runJobs(
  payload: Payload,
  jobs: Jobs,
  report: (error: unknown) => Promise<void>,
): Promise<string> {
  // The agent may have deleted its working folder. The command's jobs are then skipped, but the brief is still given.
  const cwdExists = fs.existsSync(payload.cwd);
  const context = openContext({ cwd: cwdExists ? payload.cwd : process.cwd() });
  try {
    const filtered = cwdExists && (await afterCommand(context, payload, jobs).catch(report));
    const { agent, user } = await buildNotice(context, payload, jobs).catch(async (error: unknown): Promise<Notice> => {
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

async function buildNotice(context: Context, payload: Payload, jobs: Jobs): Promise<Notice> {
  if (!jobs.compacted && !jobs.resumed && !jobs.awaited) return {};
  const { afterCompaction, afterResume, afterSummary } = await import('./compaction.js');
  if (jobs.compacted) return afterCompaction(context, payload, Boolean(payload.hooks.savesSummaryLate));
  return (jobs.resumed ? afterResume : afterSummary)(context, payload);
}

/** Snapshots the tree after a command, or filters its output. Returns the filtered output, if any. */
async function afterCommand(context: Context, payload: Payload, jobs: Jobs): Promise<string | undefined> {
  const { ended } = payload;
  if (!ended || (!jobs.tree && !jobs.filter)) return undefined;
  const { isFolderExcluded, savePendingSnapshot, readTreeAfterCommand } = await import('../runs/pending-snapshots.js');
  if (isFolderExcluded(context)) return undefined;
  const tree = jobs.tree ? readTreeAfterCommand(context, ended) : undefined;
  if (jobs.filter) return (await import('./filter-output.js')).filterEnded(context, ended, tree);
  if (tree) savePendingSnapshot(context, payload, ended, tree);
  return undefined;
}
