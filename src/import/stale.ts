/** Finds the transcripts to import before a command. It runs over thousands each time, so it does little for each. */
import type { Context } from '../context/context.js';
import { ignoreErrors } from '../core/errors.js';
import type { ThreadKey } from '../core/records.js';
import { isFileError, type Transcript } from '../hosts/host.js';
import { requireHost } from '../hosts/index.js';
import { listCallerIds } from '../hosts/runtimes.js';
import { recordOrigin } from '../projects/origins.js';
import { makeThreadResolver, type ThreadResolver } from '../projects/resolve.js';
import { threadPart } from '../states/selector.js';
import { listSubagents, threadsLike } from '../store/threads.js';
import {
  findTranscriptWorkspace,
  isAttached,
  readImportProgress,
  saveTranscriptWorkspace,
  readSignatures,
} from '../store/transcripts.js';
import { listProjectWorkspaces } from '../store/workspaces.js';
import { isNamedBy } from '../threads/names.js';
import { identifyProject } from './identify.js';
import { computeSignature, readWriteTime } from './transcripts.js';

export interface SyncScope {
  /** Every project. */
  all?: boolean;
  /** Threads named by the user, wherever they are. */
  threads?: (string | undefined)[];
  /** Selectors, which may name threads too. */
  selectors?: string[];
}

/** The transcripts in scope that have changed since they were imported. */
export function listStale(context: Context, transcripts: Transcript[], scope: SyncScope): Transcript[] {
  if (transcripts.length === 0) return [];
  const { store, workspace } = context;
  const resolve = makeThreadResolver(store);
  const newWorkspaces = new Map<Transcript, string>();
  const findStartWorkspace = (transcript: Transcript): string | undefined => {
    const known = newWorkspaces.get(transcript) ?? findTranscriptWorkspace(store, transcript);
    const found = known ?? readWorkspace(transcript, resolve);
    if (found && !known) newWorkspaces.set(transcript, found);
    return found;
  };
  const { named, subagents } = findNamed(context, transcripts, scope);
  // A named thread's subagents, forks and source share its workspace.
  const project = listProjectWorkspaces(store, workspace);
  const started = [...project, ...named.flatMap((each) => findStartWorkspace(each) ?? [])];
  const asked = new Set([...named, ...subagents]);
  const isInScope = (each: Transcript): boolean =>
    started.includes(findStartWorkspace(each) ?? '') ||
    scope.all ||
    asked.has(each) ||
    isAttached(store, each, project);

  const within = scope.all ? undefined : { started, workspace };
  const signatures: Record<string, Record<string, string | null>> = {};
  const stale = transcripts.filter((each) => {
    signatures[each.host] ??= readSignatures(store, each.host, within);
    const last = signatures[each.host]?.[each.id];
    if (typeof last === 'string') return last !== computeSignature(each);
    if (last === null ? !asked.has(each) : !isInScope(each)) return false;
    return readImportProgress(store, each).signature !== computeSignature(each);
  });
  if (newWorkspaces.size === 0 || !store.durable) return stale;
  store.write(() => {
    for (const [transcript, found] of newWorkspaces) {
      saveTranscriptWorkspace(store, transcript, found);
      recordOrigin(store, found, () => ignoreErrors(() => requireHost(transcript.host).readOrigin?.(transcript)));
    }
  });
  // A new transcript may have led to another clone of this project.
  identifyProject(context);
  const hasGrown = listProjectWorkspaces(store, workspace).some((each) => !project.includes(each));
  return hasGrown ? listStale(context, transcripts, scope) : stale;
}

/** The threads that the user or the calling agent names, and those of their subagents that the store knows. */
function findNamed(
  { store, env }: Context,
  transcripts: Transcript[],
  { threads = [], selectors = [] }: SyncScope,
): { named: Transcript[]; subagents: Transcript[] } {
  const names = [...threads, ...selectors.map(threadPart), ...listCallerIds(env)].filter((name) => name !== undefined);
  if (names.length === 0) return { named: [], subagents: [] };
  const isNamed = ({ host, id }: ThreadKey): boolean =>
    names.some((name) => isNamedBy(id, name) || name === `${host}:${id}`);
  const known = names.flatMap((name) => threadsLike(store, name));
  const below = new Set(
    known.filter(isNamed).flatMap((each) => listSubagents(store, each).map(({ host, id }) => `${host}:${id}`)),
  );
  return {
    named: transcripts.filter(isNamed),
    subagents: below.size > 0 ? transcripts.filter(({ host, id }) => below.has(`${host}:${id}`)) : [],
  };
}

function readWorkspace(transcript: Transcript, resolve: ThreadResolver): string | undefined {
  try {
    const cwd = requireHost(transcript.host).readCwd(transcript);
    const readWrittenAt = (): number => readWriteTime(transcript);
    return cwd === undefined ? undefined : resolve(cwd, { readWrittenAt });
  } catch (error) {
    if (isFileError(error)) return undefined;
    throw error;
  }
}
