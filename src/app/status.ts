import { listComparisons } from '../briefing/losses.js';
import type { LossReport } from '../briefing/losses-wording.js';
import { readOverviews, type Overview } from '../briefing/overview.js';
import type { Context } from '../context/context.js';
import type { ThreadOption } from '../core/options.js';
import { formatStateLabel } from '../core/state.js';
import { resolveHome } from '../hosts/host.js';
import { HOSTS } from '../hosts/index.js';
import { sync } from '../import/sync.js';
import { embedInBackground } from '../search/embedding/background.js';
import { modelStatus } from '../search/embedding/store-model.js';
import { describeSetupFaults } from '../setup/faults.js';
import { listStoredThreads, type Thread } from '../store/threads.js';
import { countUnembedded } from '../store/vectors.js';
import { breakInfos, listMemoryStates } from '../threads/breaks.js';
import { callerThread } from '../threads/default-thread.js';
import { discoverAll } from '../threads/discover.js';
import { requireThread, threadInfos } from '../threads/names.js';
import type { ThreadInfo } from '../threads/types.js';

export interface StatusOptions extends ThreadOption {
  all?: boolean;
}

export interface Status {
  threads: (ThreadInfo & LossReport)[];
  /** Of the first thread. */
  work: Overview | null;
  /** A line for each host whose setup is broken or out of date. */
  setup: string[];
  /** When there are no threads: each host's folder, and how many transcripts of any project it has. */
  searched?: { host: string; folder: string; transcripts: number }[];
  /** `model` is `off` when turned off, and `missing` until it has been downloaded. */
  search: { model: 'ready' | 'missing' | 'off'; pending: number };
}

export function status(context: Context, options: StatusOptions): Status {
  sync(context, { all: options.all, threads: [options.thread] });
  embedInBackground(context);
  const { store } = context;
  const threads =
    options.thread === undefined ? threadsToCheck(context, options.all) : [requireThread(store, options.thread)];
  return {
    threads: threadInfos(store, threads).map((info, at) =>
      Object.assign(info, reportLosses(context, threads[at] as Thread, info)),
    ),
    work: readOverviews(store, threads.slice(0, 1))[0] ?? null,
    search: { model: modelStatus(context), pending: countUnembedded(store) },
    setup: describeSetupFaults(context),
    ...(threads.length === 0 && { searched: listSearched(context) }),
  };
}

function reportLosses(context: Context, thread: Thread, info: ThreadInfo): LossReport {
  if (info.states === 0) return { breaks: [], compared: [], uncompared: [] };
  const states = listMemoryStates(context.store, thread);
  const comparisons = listComparisons(context.store, thread, states);
  return {
    breaks: breakInfos(context, thread, states),
    compared: comparisons.filter(({ reason }) => !reason).map(({ placed }) => formatStateLabel(placed)),
    uncompared: comparisons.flatMap(({ placed, reason }) =>
      reason ? { state: formatStateLabel(placed), reason } : [],
    ),
  };
}

function listSearched(context: Context): NonNullable<Status['searched']> {
  const transcripts = discoverAll(context);
  return HOSTS.map((host) => ({
    host: host.name,
    folder: resolveHome(host, context),
    transcripts: transcripts.filter((each) => each.host === host.name).length,
  }));
}

function threadsToCheck(context: Context, all: boolean | undefined): Thread[] {
  const caller = callerThread(context);
  const threads = listStoredThreads(context.store, all ? undefined : context.workspace).filter(
    (each) => each.parent === null && each.key !== caller?.key,
  );
  return [...(caller ? [caller] : []), ...threads.sort((a, b) => a.unused - b.unused)];
}
