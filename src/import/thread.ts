import fs from 'node:fs';
import { allowWrites, type Context } from '../context/context.js';
import { HOOK_BUSY_TIMEOUT_MS, type HookCall } from '../context/hook-call.js';
import { MemoryctlError } from '../core/errors.js';
import type { ThreadKey } from '../core/records.js';
import { isFileError, resolveHome, type Transcript } from '../hosts/host.js';
import { findHost, requireHost } from '../hosts/index.js';
import { attachPendingSnapshots } from '../runs/pending-snapshots.js';
import { collectSpool } from '../runs/spool.js';
import { limitWaiting } from '../store/open.js';
import { findThread, unlinkedThreads, type Base, type Thread } from '../store/threads.js';
import { identifyProject } from './identify.js';
import { findSource, linkThreads } from './link.js';
import { rejudgeCommands } from './rejudge.js';
import { importTranscripts } from './transcripts.js';
import { correctMigratedStore } from './user-messages.js';

/** Imports one thread and its ancestors, for a hook. Undefined if it has no transcript, or is forgotten or excluded. */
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
  limitWaiting(context.store, HOOK_BUSY_TIMEOUT_MS);
  if (!allowWrites(context)) throw new MemoryctlError(`${context.home} cannot be written`);
  correctMigratedStore(context);
  identifyProject(context);
  for (const transcript of transcripts) {
    importLineage(context, transcript, new Set());
    linkThreads(context.store);
  }
  collectSpool(context);
  attachPendingSnapshots(context);
  const thread = findThread(context.store, transcripts[0] ?? key);
  if (thread) rejudgeCommands(context, thread.key);
  return thread;
}

/** Imports a transcript and the threads that it continues. Link them only afterwards, so each source is complete. */
function importLineage(context: Context, transcript: Transcript, seen: Set<string>): void {
  const { store } = context;
  seen.add(nameThread(transcript));
  importTranscripts(context, [transcript]);
  const thread = findThread(store, transcript);
  const waiting = unlinkedThreads(store).find(({ key }) => key === thread?.key);
  if (!waiting) return;
  const hasSource = (): boolean => findSource(store, waiting.key, waiting.base) !== undefined;
  if (hasSource()) return;
  try {
    for (const candidate of listCandidates(context, transcript, waiting.base)) {
      if (!seen.has(nameThread(candidate))) importLineage(context, candidate, seen);
      if (hasSource()) return;
    }
  } catch (error) {
    // The thread is still of use without its past, and the next full import reports the file.
    if (!isFileError(error)) throw error;
  }
}

function listCandidates(context: Context, transcript: Transcript, { thread }: Base): Iterable<Transcript> {
  const host = findHost((thread ?? transcript).host);
  const all = host?.discover(resolveHome(host, context), context) ?? [];
  return thread ? all.filter(({ id }) => id === thread.id) : (host?.findSources?.(transcript, all) ?? []);
}

function nameThread({ host, id }: ThreadKey): string {
  return `${host}:${id}`;
}
