import fs from 'node:fs';
import { openContext, type Context } from '../context/context.js';
import { beginAnswer, noteGiven } from '../context/hook-answers.js';
import { MAX_NOTICE_BYTES, type Notice } from '../context/hook-call.js';
import { stripControls } from '../core/frame.js';
import { byteLength } from '../core/tokens.js';
import { connect } from '../store/open.js';
import { MIGRATIONS } from '../store/schema.js';
import type { Jobs, NoticeName } from './jobs.js';
import type { Payload } from './payload.js';

/** Writes a notice whose text for the agent has at most `bytes`. */
type Writer = (context: Context, payload: Payload, bytes: number) => Promise<Notice>;

type Report = (error: unknown) => Promise<void>;

const WRITERS: Record<NoticeName, Writer> = {
  started: async (...args) => (await import('./start.js')).atSessionStart(...args),
  subagentStarted: async (...args) => (await import('./start.js')).atSubagentStart(...args),
  compacted: async (...args) => (await import('./compaction.js')).afterCompaction(...args),
  resumed: async (...args) => (await import('./compaction.js')).afterResume(...args),
  awaited: async (...args) => (await import('./compaction.js')).afterSummary(...args),
  marked: async (...args) => (await import('./compaction.js')).afterSummaryMark(...args),
  injected: async (...args) => (await import('./injection.js')).deliverInjection(...args),
};

const NO_BRIEF = 'memoryctl could not give the agent its brief after this compaction. To see why: memoryctl doctor';

/** Runs the jobs and returns the hook's output. If one fails, it is reported and the others still run. */
export async function runJobs(payload: Payload, jobs: Jobs, report: Report): Promise<string> {
  // The agent may have deleted its working folder. The command's jobs are then skipped, but the brief is still given.
  const cwdExists = fs.existsSync(payload.cwd);
  const context = openContext({ cwd: cwdExists ? payload.cwd : process.cwd() });
  const answer = jobs.notices.length > 0 ? beginAnswer(context.home, payload.thread.host) : undefined;
  try {
    const output = (cwdExists && (await afterCommand(context, payload, jobs).catch(report))) || undefined;
    const { agent, user } = await writeNotices(context, payload, jobs.notices, report);
    if (!agent && !user && !output) return '';
    return `${JSON.stringify(payload.hooks.formatReply({ agent, user, output }, payload.json))}\n`;
  } finally {
    answer?.end();
    context.close();
  }
}

/** Whether `setup` has installed hooks in this host, which then answer in place of the plugin's. */
export async function hasOwnHooks(host: string): Promise<boolean> {
  const { hasOwnPiece } = await import('../setup/installed.js');
  return hasOwnPiece(openContext({ cwd: process.cwd() }), host, 'hooks');
}

/** Shows `doctor` that SQLite loads, and which format of store this program has. */
export function probe(): string {
  connect(':memory:').close();
  return `${JSON.stringify({ format: MIGRATIONS.length })}\n`;
}

/** Each notice gets the room that those before it have left. */
async function writeNotices(context: Context, payload: Payload, names: NoticeName[], report: Report): Promise<Notice> {
  const notices: Notice[] = [];
  const join = (part: keyof Notice): string => notices.flatMap((notice) => notice[part] || []).join('\n');
  for (const name of names) {
    const used = byteLength(join('agent'));
    try {
      const notice = await WRITERS[name](context, payload, MAX_NOTICE_BYTES - (used && used + 1));
      notices.push(notice);
      const bytes = byteLength(notice.agent ?? '');
      if (bytes > 0) noteGiven(context.home, { ...payload.thread, at: Date.now(), kind: name, bytes });
    } catch (error) {
      await report(error);
      if (name === 'compacted' || name === 'marked') notices.push({ user: NO_BRIEF });
    }
  }
  return { agent: join('agent') || undefined, user: stripControls(join('user')) || undefined };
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
