/**
 * Finds the latest threads of this worktree or branch without importing. A new session cannot wait for an import, and
 * the store alone may lack the very last thread.
 */
import fs from 'node:fs';
import { readRecentThread, type RecentThread } from '../briefing/recent-thread.js';
import type { Context } from '../context/context.js';
import type { ThreadKey } from '../core/records.js';
import { isFileError, type Transcript } from '../hosts/host.js';
import { requireHost } from '../hosts/index.js';
import { peek } from '../hosts/peek.js';
import { listStoredThreads, type Thread } from '../store/threads.js';
import { makeRelator } from '../threads/relation.js';
import { readBranch } from '../workspace/locate.js';
import { skimThread } from './skim.js';
import { listUnread } from './unread.js';

export interface LatestOptions {
  /** The ids of the threads that are asking, which are left out. */
  callers: string[];
  /** Called as the work goes on. It throws if time is up. */
  checkTime?: () => void;
}

/** A thread as the store has it, a transcript that has changed since, or both. */
interface Candidate {
  stored?: Thread;
  transcript?: Transcript;
  /** It was not active after this time. */
  until: number;
  /** `until` is from the transcript's content, and no longer from its file's time. */
  isPeeked?: boolean;
}

const MAX_THREADS = 3;
/** An older thread is told only if it is the latest of all, or of this branch. */
const MAX_AGE_MS = 30 * 86_400_000;
/** Once there is something to tell, the search for older threads ends after this many more peeks, or skims in all. */
const [MAX_PEEKS, MAX_SKIMS] = [100, 10];

/** Newest first. Threads that a program started count only if there are no others. */
export function findLatestThreads(context: Context, options: LatestOptions): RecentThread[] {
  const { callers, checkTime = () => {} } = options;
  const { store } = context;
  const [relate, branch] = [makeRelator(context), readBranch(context.cwd)];
  const { transcripts, isInProject } = listUnread(context);
  const queue = listCandidates(context, transcripts, callers);
  const found: RecentThread[] = [];
  const automated: RecentThread[] = [];
  let [peeks, skims] = [0, 0];

  /** The candidate with a better `until`, unless a peek shows that it is not of this worktree or branch. */
  const narrow = (candidate: Candidate, transcript: Transcript): Candidate | undefined => {
    if (found.length > 0) peeks++;
    const { lastAt = Infinity, mayBeOnBranch, ...seen } = peek(transcript, branch);
    const { stored, until } = candidate;
    const cwd = stored ? stored.cwd : (seen.cwd ?? requireHost(transcript.host).readCwd(transcript));
    if (cwd === undefined || !(stored ?? isInProject(transcript, cwd ?? ''))) return undefined;
    if (relate({ cwd, branch: mayBeOnBranch ? (branch ?? null) : null }) === 'elsewhere') return undefined;
    return { stored, transcript, until: Math.min(until, lastAt), isPeeked: true };
  };
  const read = ({ stored, transcript }: Candidate): RecentThread | undefined => {
    if (!transcript) return stored && relate(stored) !== 'elsewhere' ? readRecentThread(store, stored) : undefined;
    const skimmed = unlessUnreadable(() => skimThread(store, transcript, { isLatest: skims === 0, checkTime }));
    if (!skimmed) return undefined;
    skims++;
    const thread = stored ? combine(readRecentThread(store, stored), skimmed) : skimmed;
    return relate(thread) === 'elsewhere' ? undefined : thread;
  };
  const isEnough = ({ until }: Candidate): boolean =>
    found.length >= MAX_THREADS ||
    (found.length > 0 && (Date.now() - until > MAX_AGE_MS || peeks >= MAX_PEEKS)) ||
    (found.length + automated.length > 0 && skims >= MAX_SKIMS);

  while (queue.length > 0 && !isEnough(queue.at(-1) as Candidate)) {
    checkTime();
    const next = queue.pop() as Candidate;
    const { stored, transcript, isPeeked } = next;
    if (transcript && !isPeeked) {
      const kept = unlessUnreadable(() => narrow(next, transcript));
      if (kept) queue.splice(queue.findLastIndex(({ until }) => until <= kept.until) + 1, 0, kept);
    } else if (transcript || !stored?.automated || automated.length < MAX_THREADS) {
      const thread = read(next);
      if (!thread || !hasWork(thread)) continue;
      const list = thread.automated ? automated : found;
      if (!list.some((newer) => continues(newer, thread))) list.push(thread);
    }
  }

  // After a return to a branch, its own last thread matters as much as the newer ones of other branches.
  const isOnBranch = (thread?: Thread | RecentThread): boolean =>
    branch !== undefined && thread?.branch === branch && !thread.automated;
  const candidate = found.some(isOnBranch) ? undefined : queue.findLast(({ stored }) => isOnBranch(stored));
  const own = candidate && read(candidate);
  if (own && hasWork(own)) found.push(own);
  const threads = found.length > 0 ? found : automated.slice(0, MAX_THREADS);
  return threads.sort((a, b) => (b.activeAt ?? 0) - (a.activeAt ?? 0));
}

/** Oldest first. */
function listCandidates({ store, workspace }: Context, unread: Transcript[], callers: string[]): Candidate[] {
  const name = ({ host, id }: ThreadKey): string => `${host}:${id}`;
  const candidates = new Map<string, Candidate>();
  for (const stored of listStoredThreads(store, workspace).reverse())
    candidates.set(name(stored), { stored, until: stored.activeAt ?? 0 });
  for (const transcript of unread) {
    const { changedAt, files } = transcript;
    const until = changedAt ?? fs.statSync(files.at(-1) ?? '', { throwIfNoEntry: false })?.mtimeMs;
    const { stored } = candidates.get(name(transcript)) ?? {};
    if (until !== undefined) candidates.set(name(transcript), { stored, transcript, until });
  }
  const isWanted = ({ stored, transcript }: Candidate): boolean =>
    !callers.includes((stored ?? transcript)?.id ?? '') &&
    (!stored || (stored.parent === null && stored.kind !== 'bundle' && (!stored.unused || transcript !== undefined)));
  return [...candidates.values()].filter(isWanted).sort((a, b) => a.until - b.until);
}

/** A transcript that cannot be read is passed over, and the next import reports it. */
function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!isFileError(error)) throw error;
    return undefined;
  }
}

/** The store's version is better unless the transcript has gone on, and even then it knows more of the start. */
function combine(stored: RecentThread, skimmed: RecentThread): RecentThread {
  const hasIds = skimmed.turns.some(({ request }) => request);
  const isSame = hasIds
    ? continues(stored, skimmed) && continues(skimmed, stored)
    : stored.activeAt === skimmed.activeAt;
  if (isSame) return stored;
  const automated = Math.min(stored.automated, skimmed.automated);
  return { ...skimmed, title: stored.title ?? skimmed.title, cwd: stored.cwd, automated };
}

/** False for a thread that was opened and left, or whose only request was never answered. */
function hasWork({ turns, isPartial = false }: RecentThread): boolean {
  return (
    isPartial ||
    turns.some(({ steps }) => steps.some(({ record }) => record.type !== 'note' || record.kind !== 'notice'))
  );
}

/** Whether `newer` has the last record of `older`, as a fork or a clone of it does. */
function continues(newer: RecentThread, older: RecentThread): boolean {
  return listRecordIds(newer).includes(listRecordIds(older).at(-1) ?? '');
}

function listRecordIds({ turns }: RecentThread): string[] {
  return turns.flatMap(({ request, steps }) => (request ? [request, ...steps] : steps)).map(({ record }) => record.id);
}
