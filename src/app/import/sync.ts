import path from 'node:path';
import { messageOf } from '../../core/errors.js';
import type { ThreadKey } from '../../core/records.js';
import type { Transcript } from '../../hosts/host.js';
import { HOSTS, requireHost } from '../../hosts/index.js';
import { threadKeysLike } from '../../store/thread-keys.js';
import { subagentsOf, threadByKey } from '../../store/threads.js';
import { attachedIds, saveGlance, seenTranscripts } from '../../store/transcripts.js';
import { workspaceOf } from '../../workspace/locate.js';
import { allowWrites, type Context } from '../context.js';
import { attachTreeMarks } from '../hook-jobs/tree-marks.js';
import { callerIds, isNamedBy } from '../naming.js';
import { collectSpool } from '../runs/spool.js';
import { emptyResult } from './intake.js';
import { linkThreads } from './link.js';
import { importTranscripts, isFileError, signatureOf } from './transcripts.js';

export interface Reach {
  /** Every workspace. */
  all?: boolean;
  /** Threads named by the user, wherever they are. */
  threads?: (string | undefined)[];
}

/** Imports what is new in this workspace, the calling agent's thread and the named threads. Runs before every read. */
export function sync(context: Context, reach: Reach = {}): void {
  collectSpool(context);
  importNew(context, reach);
  attachTreeMarks(context);
}

function importNew(context: Context, reach: Reach): void {
  const stale = staleAmong(context, discoverAll(context), reach);
  if (stale.length === 0) return;
  if (!allowWrites(context))
    return context.warn('The store cannot be written here and is too large to copy, so the newest turns are missing.');
  const result = emptyResult();
  // An unfinished last line is normal while an agent works, so only `import` mentions it.
  const onWarning = (message: string): void => (message.includes('is unfinished') ? undefined : context.warn(message));
  importTranscripts(context, stale, result, { attach: false, onWarning });
  linkThreads(context.store);
  for (const { file, line, reason } of result.skipped) context.warn(`Skipped ${file}:${line}: ${reason}`);
}

/** Those within reach that have changed. This runs over thousands before every read, so it does little for each. */
function staleAmong(context: Context, transcripts: Transcript[], reach: Reach): Transcript[] {
  if (transcripts.length === 0) return [];
  const { store } = context;
  const names = [...(reach.threads ?? []), ...callerIds(context.env)].filter((name) => name !== undefined);
  const isNamed = ({ host, id }: ThreadKey): boolean =>
    names.some((name) => isNamedBy(id, name) || name === `${host}:${id}`);
  const named = names.flatMap((name) => threadKeysLike(store, name).map((key) => threadByKey(store, key)));
  const subagents = named.filter(isNamed).flatMap((each) => subagentsOf(store, each));
  const seen = once((host) => seenTranscripts(store, host));
  const attached = once((host) => {
    const own = subagents.filter((each) => each.host === host).map((each) => each.id);
    return new Set([...attachedIds(store, host, context.workspace), ...own]);
  });

  const glances: [Transcript, string][] = [];
  // A named thread's subagents, forks and source share its workspace.
  const wanted = new Set<string | undefined>([context.workspace]);
  const workspaces = transcripts.map((transcript) => {
    const known = seen(transcript.host).get(transcript.id)?.workspace;
    const workspace = known ?? glanceAt(transcript);
    if (workspace && !known) glances.push([transcript, workspace]);
    if (workspace && names.length > 0 && isNamed(transcript)) wanted.add(workspace);
    return workspace;
  });
  if (glances.length > 0 && store.durable)
    store.write(() => glances.forEach(([transcript, workspace]) => saveGlance(store, transcript, workspace)));
  return transcripts.filter(
    (each, at) =>
      (reach.all ||
        wanted.has(workspaces[at]) ||
        attached(each.host).has(each.id) ||
        (names.length > 0 && isNamed(each))) &&
      seen(each.host).get(each.id)?.signature !== signatureOf(each),
  );
}

export function discoverAll(context: Context): Transcript[] {
  return HOSTS.flatMap((host) => {
    const warn = (error: unknown): void => context.warn(`Cannot list ${host.title}'s threads: ${messageOf(error)}`);
    try {
      return host.discover(path.resolve(context.cwd, host.home(context.env)), context, (_, error) => warn(error));
    } catch (error) {
      if (!isFileError(error)) throw error;
      warn(error);
      return [];
    }
  });
}

function glanceAt(transcript: Transcript): string | undefined {
  try {
    const cwd = requireHost(transcript.host).cwdOf(transcript);
    return cwd === undefined ? undefined : workspaceOf(cwd);
  } catch (error) {
    if (isFileError(error)) return undefined;
    throw error;
  }
}

function once<T>(make: (host: string) => T): (host: string) => T {
  const made: Record<string, T> = {};
  return (host) => (made[host] ??= make(host));
}
