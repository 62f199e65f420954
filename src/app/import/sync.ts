import path from 'node:path';
import { messageOf } from '../../core/errors.js';
import type { ThreadKey } from '../../core/records.js';
import type { Transcript } from '../../hosts/host.js';
import { HOSTS, requireHost } from '../../hosts/index.js';
import { subagentsOf, threadsIn } from '../../store/threads.js';
import { saveGlance, seenTranscripts } from '../../store/transcripts.js';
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
  const transcripts = discoverAll(context);
  if (transcripts.length === 0) return;
  const seen = new Map(seenTranscripts(context.store).map((each) => [keyOf(each), each]));
  const names = [...(reach.threads ?? []), ...callerIds(context.env)].filter((name) => name !== undefined);
  const isNamed = ({ host, id }: ThreadKey): boolean =>
    names.some((name) => isNamedBy(id, name) || name === `${host}:${id}`);
  const named = names.length > 0 ? threadsIn(context.store).filter(isNamed) : [];
  const attached = new Set(
    [...threadsIn(context.store, context.workspace), ...named.flatMap((each) => subagentsOf(context.store, each))].map(
      keyOf,
    ),
  );

  const glances: [Transcript, string][] = [];
  const workspaces = new Map(
    transcripts.map((transcript) => {
      const known = seen.get(keyOf(transcript))?.workspace;
      const workspace = known ?? glanceAt(transcript);
      if (workspace && !known) glances.push([transcript, workspace]);
      return [transcript, workspace];
    }),
  );
  // A named thread's subagents, forks and source share its workspace.
  const wanted = new Set([context.workspace, ...transcripts.filter(isNamed).map((each) => workspaces.get(each) ?? '')]);
  const stale = transcripts
    .filter(
      (each) => reach.all || attached.has(keyOf(each)) || isNamed(each) || wanted.has(workspaces.get(each) ?? '\0'),
    )
    .filter((each) => seen.get(keyOf(each))?.signature !== signatureOf(each));

  const { store } = context;
  if (glances.length > 0 && store.durable)
    store.write(() => glances.forEach(([transcript, workspace]) => saveGlance(store, transcript, workspace)));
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

export function discoverAll(context: Context): Transcript[] {
  return HOSTS.flatMap((host) => {
    try {
      return host.discover(path.resolve(context.cwd, host.home(context.env)), context);
    } catch (error) {
      if (!isFileError(error)) throw error;
      context.warn(`Cannot list ${host.title}'s threads: ${messageOf(error)}`);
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

function keyOf({ host, id }: ThreadKey): string {
  return `${host}\0${id}`;
}
