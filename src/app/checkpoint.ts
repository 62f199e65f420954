import { requireDurable, type Context } from '../context/context.js';
import { MemoryctlError, UsageError } from '../core/errors.js';
import { formatRef, threadName } from '../core/ids.js';
import type { ThreadOption } from '../core/options.js';
import { withCodex, type CodexOptions } from '../handoff/codex/app-server-session.js';
import { saveCodexState } from '../handoff/codex/provenance.js';
import { codex } from '../hosts/codex/index.js';
import { compactFork } from '../hosts/codex/transient.js';
import { sync } from '../import/sync.js';
import { containsOpaque } from '../merge/lineage.js';
import { readHistory } from '../store/history.js';
import { listBreaks, listMemoryStates, selectRepair } from '../threads/breaks.js';
import { threadToWrite } from '../threads/default-thread.js';
import { formatThreadHandle } from '../threads/names.js';
import { formatSelector } from '../threads/selectors.js';

export type CheckpointOptions = ThreadOption & CodexOptions;

export interface Checkpoint {
  ref: string;
  kind: 'opaque' | 'text';
  bytes: number;
  thread: { host: string; id: string };
  /** The command that writes a new thread from it, with whatever the old one has lost. */
  next: string;
}

/** Has Codex compact a fork of the thread, which gives a state of all that the thread knows now. */
export async function checkpoint(context: Context, options: CheckpointOptions): Promise<Checkpoint> {
  requireDurable(context);
  sync(context, { threads: [options.thread] });
  const { store } = context;
  const thread = threadToWrite(context, options.thread, ({ host }) => host === codex.name);
  const handle = formatThreadHandle(store, thread);
  const alternative = `memoryctl handoff --thread ${handle} -o bundle.json keeps its memory and a digest of the turns since.`;
  if (thread.host !== codex.name)
    throw new UsageError(
      `Only a Codex thread can be checkpointed, and this is ${threadName(thread)}. Instead, ${alternative}`,
    );
  // Read before the fork is made, so that a turn added meanwhile is included twice rather than lost.
  const through = readHistory(store, thread.key, { limit: 1, last: true })[0]?.record.id ?? '';
  const event = await withCodex(context, options, alternative, (session) => compactFork(session, thread.id));
  if (event.record.type !== 'state' || event.record.kind === 'unreadable')
    throw new MemoryctlError(`Codex made an empty state, which was not stored. Without Codex: ${alternative}`);

  const key = { host: thread.host, id: thread.id };
  const state = saveCodexState(context, event, { by: 'checkpoint', sources: [], of: { thread: key, through } });
  const ref = formatRef(state);
  const states = listMemoryStates(store, thread);
  const last = states.findLast((each) => each.state.kind !== 'unreadable');
  const breaks = listBreaks(context, thread, states);
  const dropped = state.kind === 'text' && last && containsOpaque(last.state) ? last : undefined;
  if (dropped)
    context.warn("Codex's provider compacts to plain text, so this state lacks what the encrypted ones knew.");
  const start = breaks.length > 0 ? selectRepair(states, breaks)[0] : dropped;
  const next = start ? `memoryctl merge ${formatSelector(handle, start)} ${ref}` : `memoryctl clone ${ref}`;
  return { ref, kind: state.kind === 'opaque' ? 'opaque' : 'text', bytes: state.bytes, thread: key, next };
}
