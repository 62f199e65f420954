import { Quoter } from '../briefing/quoter.js';
import { describeWindow } from '../briefing/window.js';
import { readTurns } from '../briefing/work.js';
import type { Context } from '../context/context.js';
import { sanitize } from '../core/frame.js';
import { stateRef } from '../core/ids.js';
import type { ThreadOption } from '../core/options.js';
import { iso } from '../core/time.js';
import { oneLine } from '../core/tokens.js';
import { labelSuccessor, traceStates, type Visibility } from '../handoff/visibility.js';
import { sync } from '../import/sync.js';
import { threadToRead } from '../threads/default-thread.js';
import { stateInfo } from '../threads/log-entries.js';
import type { StateInfo } from '../threads/types.js';

export interface StatesOptions extends ThreadOption {
  /** Leave out injected states and each `window`, which takes reading the whole thread. */
  quick?: boolean;
}

export interface ListedState extends StateInfo {
  /** Whether the thread's model still gets it. Null in a bundle, and for a compaction that left nothing. */
  visibility: Visibility | null;
  /** The label of the state that it was compacted into, or at which it was dropped. */
  successor: string | null;
  /** One line on what happened between the state before it and this one. Null if the store has nothing of that. */
  window: string | null;
  /** Set if the thread was given it while it ran: where from, or empty if that is unknown. `at` is then when. */
  injectedFrom: string | null;
}

export function listStates(context: Context, options: StatesOptions): ListedState[] {
  sync(context, { threads: [options.thread] });
  const { store } = context;
  const thread = threadToRead(context, options.thread);
  const quoter = new Quoter(thread.cwd);
  const all = traceStates(store, thread).filter(({ placed }) => placed ?? !options.quick);
  return all.map((traced, index): ListedState => {
    const { state, placed, position } = traced;
    const fate =
      thread.kind === 'bundle' || placed?.state.emptied
        ? { visibility: null, successor: null }
        : { visibility: traced.visibility, successor: labelSuccessor(traced) };
    if (!placed) {
      const { id, kind, digest, bytes, from = '' } = state;
      const facts = { ref: stateRef(id), number: null, kind, at: iso(traced.at), digest, bytes };
      const injectedFrom = oneLine(sanitize(from), 150);
      return { ...facts, covers: 'all', host: thread.host, thread: thread.id, ...fate, window: null, injectedFrom };
    }
    const span = { after: all.slice(0, index).findLast((each) => each.placed)?.position, before: position };
    // The turns before a merge, a checkpoint or another thread's state are not what it was made from.
    const hasWindow = !options.quick && placed.number !== null && !traced.isForeignPart;
    const window = hasWindow ? describeWindow(readTurns(store, thread, span), quoter) : '';
    return { ...stateInfo(placed, thread), ...fate, window: window || null, injectedFrom: null };
  });
}
