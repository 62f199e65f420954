import { errorCode } from '../core/errors.js';
import { cachedOverviews, cacheOverview } from '../store/overviews.js';
import type { Store } from '../store/store.js';
import type { Thread } from '../store/threads.js';
import { excerpt } from './excerpt.js';
import { findLastBranch } from './git-events.js';
import { Quoter } from './quoter.js';
import { isAgentMessage } from './turns.js';
import { readTurns } from './work.js';

/** A thread's work in figures, for a list of threads. */
export interface Overview {
  turns: number;
  /** How many files it edited. */
  files: number;
  commits: number;
  /** The branch of its last commit, or the last that it made. */
  workBranch: string | null;
  /** The addresses of the pull requests that it opened, or that its host linked to it. */
  pullRequests: string[];
  /** The agent's last words, in short. Null if it has said nothing. */
  ending: string | null;
  /** False if the last request has no closing answer. */
  finished: boolean;
}

const ENDING_BYTES = 240;
/** Raised when overviews are made differently, so that cached ones are made again. */
const VERSION = 1;

/**
 * The threads' overviews, in order. They are cached, since a list may have thousands.
 * @internal
 */
export function readOverviews(store: Store, threads: Thread[]): Overview[] {
  return store.read(() => {
    const keys = threads.map(({ key }) => key);
    const cached = cachedOverviews(store, keys);
    return threads.map((thread, index) => {
      const [version, known] = JSON.parse(cached[index] ?? '[]') as [number?, Overview?];
      if (version === VERSION && known) return known;
      const overview = makeOverview(store, thread);
      if (store.durable) saveOverview(store, thread, overview);
      return overview;
    });
  });
}

function makeOverview(store: Store, thread: Thread): Overview {
  const turns = readTurns(store, thread);
  const events = turns.flatMap(({ git }) => git);
  const last = turns.findLast(({ steps }) => steps.some(isAgentMessage))?.steps.findLast(isAgentMessage);
  const sentences = last && new Quoter(thread.cwd).quote(last.record.text).sentences();
  return {
    turns: turns.length,
    files: new Set(turns.flatMap(({ edited }) => edited)).size,
    commits: events.filter((event) => event.kind === 'commit' && !event.amends).length,
    workBranch: findLastBranch(events) ?? null,
    pullRequests: events.flatMap((event) => (event.kind === 'pull-request' ? event.url : [])),
    ending: sentences ? excerpt(sentences, ENDING_BYTES) : null,
    finished: turns.at(-1)?.answer !== undefined,
  };
}

/** Inside a read transaction, a write fails at once if another process is writing or has written. It is then skipped. */
function saveOverview(store: Store, thread: Thread, overview: Overview): void {
  try {
    cacheOverview(store, thread.key, JSON.stringify([VERSION, overview]));
  } catch (error) {
    if (!errorCode(error).startsWith('SQLITE_BUSY')) throw error;
  }
}
