import fs from 'node:fs';
import { allowWrites, type Context } from '../context/context.js';
import { PATIENCE_MS, type HookCall } from '../context/hook-call.js';
import { MemoryctlError } from '../core/errors.js';
import { resolveHome } from '../hosts/host.js';
import { requireHost } from '../hosts/index.js';
import { attachTreeMarks } from '../runs/hook-tree-marks.js';
import { collectSpool } from '../runs/spool.js';
import { limitWaiting } from '../store/open.js';
import { findThread, type Thread } from '../store/threads.js';
import { importWithAncestors } from './ancestors.js';
import { rejudgeCommands } from './rejudge.js';
import { correctMigratedStore } from './user-messages.js';

/** Only this thread and its ancestors, since the agent is waiting. Undefined if it is not saved, or is kept out of the store. */
export function importThread(
  context: Context,
  { thread: key, transcript: file }: Pick<HookCall, 'thread' | 'transcript'>,
): Thread | undefined {
  const host = requireHost(key.host);
  const found = host.discover(resolveHome(host, context), context).find(({ id }) => id === key.id);
  if (!found && file === undefined) return undefined;
  if (!found && !fs.statSync(file ?? '', { throwIfNoEntry: false })?.isFile())
    throw new MemoryctlError(`the transcript ${file} is not there`);
  const transcripts = found ? [found] : host.group([file ?? '']);
  limitWaiting(context.store, PATIENCE_MS);
  if (!allowWrites(context)) throw new MemoryctlError(`${context.home} cannot be written`);
  correctMigratedStore(context);
  for (const transcript of transcripts) importWithAncestors(context, transcript);
  collectSpool(context);
  attachTreeMarks(context);
  const thread = findThread(context.store, transcripts[0] ?? key);
  if (thread) rejudgeCommands(context, thread.key);
  return thread;
}
