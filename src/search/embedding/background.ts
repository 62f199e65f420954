import os from 'node:os';
import type { Context } from '../../context/context.js';
import { countUnembedded, type Shard } from '../../store/vectors.js';
import { dropLease, holdLease, isLeased } from './lease.js';
import { embedPending } from './pending.js';
import { startBackground } from './processes.js';
import { modelStatus, obtainModel } from './store-model.js';

export const BACKGROUND_RECORDS = 20;

/** Runs in a worker process of `embed`. It stops when the parent's lease ends. */
export async function embedShard(context: Context, share: Shard): Promise<void> {
  await embedPending(context.store, await obtainModel(context, true), () => isLeased(context.store), share);
}

/** Runs at the lowest priority until the work is done or another process takes the lease. */
export async function runBackgroundEmbedder(context: Context): Promise<void> {
  if (modelStatus(context) !== 'ready' || !context.store.durable || !holdLease(context.store, false)) return;
  os.setPriority(os.constants.priority.PRIORITY_LOW);
  const { store } = context;
  try {
    await embedPending(store, await obtainModel(context, true), () => holdLease(store, false));
  } finally {
    dropLease(store);
  }
}

export function embedInBackground(context: Context): void {
  const { store } = context;
  const possible = store.durable && modelStatus(context) === 'ready' && !isLeased(store);
  if (possible && countUnembedded(store) >= BACKGROUND_RECORDS) startBackground(context);
}
