import type { Context } from '../context/context.js';
import { UsageError } from '../core/errors.js';
import { stateRef, threadName } from '../core/ids.js';
import type { Injection } from '../core/injection.js';
import type { ThreadOption } from '../core/options.js';
import type { ThreadKey } from '../core/records.js';
import { byteLength, grouped } from '../core/tokens.js';
import { namesFile } from '../handoff/clone/from-bundle.js';
import { warnOfOwnPast } from '../handoff/inject/compose.js';
import { bundleAsSource } from '../handoff/inject/from-bundle.js';
import { stateAsSource } from '../handoff/inject/from-state.js';
import { injectIntoCodex, listRunningThreads } from '../handoff/inject/into-codex.js';
import { injectThroughHook } from '../handoff/inject/through-hook.js';
import { codex } from '../hosts/codex/index.js';
import { sync } from '../import/sync.js';
import type { Thread } from '../store/threads.js';
import { callerThread, defaultThreads } from '../threads/default-thread.js';
import { candidateList, findMatching, isNamedBy, requireThread } from '../threads/names.js';
import { listThreadsWithRecord, selectStates, type Selected } from '../threads/selectors.js';

export interface InjectOptions extends ThreadOption {
  /** The thread that gets the memory. Default: the calling agent's. */
  into?: string;
  /** What the receiver is to use it for. */
  purpose?: string;
}

const MAX_PURPOSE_BYTES = 2000;

/** Gives a state or a bundle to a thread that is running. */
export async function inject(context: Context, name: string, options: InjectOptions): Promise<Injection> {
  const purpose = options.purpose?.trim();
  if (purpose && byteLength(purpose) > MAX_PURPOSE_BYTES)
    throw new UsageError(`The purpose is over the limit of ${grouped(MAX_PURPOSE_BYTES)} bytes. Shorten it.`);
  const isFile = namesFile(context, name);
  sync(context, { threads: [options.thread, options.into], selectors: isFile ? [] : [name] });
  const selected = isFile ? undefined : selectOne(context, name, options.thread);
  const source = selected ? stateAsSource(context, selected.state) : bundleAsSource(context, name);
  const receiver = await findReceiver(context, options.into, selected);
  const request = { source, receiver, purpose };
  const outcome =
    receiver.host === codex.name ? await injectIntoCodex(context, request) : injectThroughHook(context, request);
  warnOfOwnPast(context, receiver, outcome);
  return {
    host: receiver.host,
    thread: receiver.id,
    injected: outcome.states.map(({ id }) => stateRef(id)),
    skipped: outcome.skipped.map(stateRef),
    delivery: outcome.states.length > 0 ? outcome.delivery : null,
  };
}

function selectOne(context: Context, name: string, thread: string | undefined): Selected {
  const all = selectStates(context, [name], { thread, writing: true }).flat();
  if (all.length === 1) return all[0] as Selected;
  throw new UsageError(
    `${name} names ${all.length} states. Merge them, and inject the merge's ref: memoryctl merge ${name} --no-clone`,
  );
}

async function findReceiver(context: Context, name: string | undefined, selected?: Selected): Promise<ThreadKey> {
  if (name !== undefined && findMatching(context.store, name).length === 0) {
    // A Codex thread has no transcript before its first turn.
    const [id, ...more] = (await listRunningThreads(context)).filter((each) => isNamedBy(each, name));
    if (id && more.length === 0) return { host: codex.name, id };
  }
  const thread = name === undefined ? findDefaultReceiver(context, selected) : requireThread(context.store, name);
  if (thread.kind === 'session') return { host: thread.host, id: thread.id };
  throw new UsageError(
    `${threadName(thread)} is not an agent's thread, so nothing runs that could be given memory. To start one: memoryctl clone <state> --to <host>`,
  );
}

/** The calling agent's thread, else the workspace's only one unless the state is from there. An injection cannot be undone. */
function findDefaultReceiver(context: Context, selected: Selected | undefined): Thread {
  const { store } = context;
  const caller = callerThread(context);
  if (caller) return caller;
  const threads = defaultThreads(context).filter(({ kind }) => kind === 'session');
  const [only] = threads;
  const ids = selected ? [selected.state.id, ...(selected.state.merge?.sources ?? [])] : [];
  const isSource = ids.flatMap((id) => listThreadsWithRecord(store, id)).some(({ key }) => key === only?.key);
  if (only && threads.length === 1 && !isSource) return only;
  throw new UsageError(`Say with --into which thread gets it.${candidateList(store, threads)}`);
}
