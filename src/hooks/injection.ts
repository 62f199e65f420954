import type { Context } from '../context/context.js';
import type { HookCall, Notice } from '../context/hook-call.js';
import { stateRef } from '../core/ids.js';
import { dequeue } from '../handoff/inject/queue.js';
import { importThread } from '../import/thread.js';

/** Gives the agent the oldest memory that `inject` queued for it. What does not fit in `bytes` waits for the next hook. */
export function deliverInjection(context: Context, call: HookCall, bytes: number): Notice {
  // So that the injection is recorded after all that the agent has seen.
  importThread(context, call);
  // While another writer holds the store, this hook has a copy, in which the delivery would not be recorded.
  if (!context.store.durable) return {};
  const { note, text } = dequeue(context, call.thread, bytes) ?? {};
  const refs = note?.states?.map(({ id }) => stateRef(id));
  return { agent: text, user: refs && `memoryctl gave the agent ${refs.join(', ')}.` };
}
