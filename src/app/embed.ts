import os from 'node:os';
import { MemoryctlError, UsageError } from '../core/errors.js';
import { count } from '../core/tokens.js';
import { embedPending, requeueOutdated } from '../recall/embedding.js';
import { dropLease, holdLease, isLeased } from '../recall/lease.js';
import type { Model } from '../recall/model.js';
import { setSetting, setting } from '../store/settings.js';
import { mendSketches, missingBlocks } from '../store/sketches.js';
import { countUnembedded, hasVectorsOf, type Share } from '../store/vectors.js';
import { requireDurable, type Context } from './context.js';
import { startBackground, startPartners } from './embedders.js';
import { sync } from './import/sync.js';
import { isEmbeddingOff } from './embedding-switch.js';
import { modelStatus, obtainModel, switchModel } from './model.js';
import type { EmbedOptions, EmbedResult } from './types.js';

export { modelStatus };

/** A search embeds a few new records itself, for at most this long. More are left to a background process. */
const INLINE_RECORDS = 200;
const INLINE_MS = 1500;
const BACKGROUND_RECORDS = 20;
/** After a failed download, searches do not wait on the network again for this long. */
const RETRY_DOWNLOAD_MS = 60 * 60_000;
const DOWNLOAD_FAILED = 'download failed at';

/** Finishes the pending vectors, downloading the model first if need be. It takes over from a background process. */
export async function embed(context: Context, options: EmbedOptions = {}): Promise<EmbedResult> {
  requireDurable(context);
  sync(context);
  const { store } = context;
  if (isEmbeddingOff(context)) {
    if (options.model !== undefined) throw new UsageError('MEMORYCTL_EMBED is off. Unset it to choose a model.');
    context.warn('MEMORYCTL_EMBED is off, so nothing was embedded.');
    return { embedded: 0, pending: countUnembedded(store) };
  }
  if (options.model !== undefined) await switchModel(context, options.model);
  const model = await obtainModel(context, true);
  requeueOutdated(store);
  const total = countUnembedded(store);
  holdLease(store, true);
  const { parts, ended, stop } = startPartners(context, total);
  const proceed = (own: number): boolean => {
    context.progress({ task: 'embed', done: Math.min(total, Math.round(own * parts)), total });
    return holdLease(store, true);
  };
  try {
    let embedded = await embedPending(store, model, proceed, { part: 0, of: parts });
    if (parts > 1) {
      // What a slower or failed partner has left is done here.
      stop();
      await ended;
      const done = Math.max(embedded, total - countUnembedded(store));
      embedded = done + (await embedPending(store, model, (more) => proceed((done + more) / parts)));
    }
    return { embedded, pending: countUnembedded(store) };
  } finally {
    stop();
    dropLease(store);
  }
}

/** A partner of `embed`. It stops when that process has gone, and its lease with it. */
export async function embedShare(context: Context, share: Share): Promise<void> {
  await embedPending(context.store, await obtainModel(context, true), () => isLeased(context.store), share);
}

/** The background process: one thread at the lowest priority, gone when the work is done or another takes it. */
export async function embedQuietly(context: Context): Promise<void> {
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

/** The model for a search, or the reason why there is none. A search never fails for want of it. */
export async function modelForSearch(context: Context): Promise<{ model?: Model; note?: string }> {
  const { store } = context;
  const state = modelStatus(context);
  if (state === 'off') return { note: 'Searched by words only: MEMORYCTL_EMBED is off.' };
  const failedLately = Date.now() - Number(setting(store, DOWNLOAD_FAILED) ?? 0) < RETRY_DOWNLOAD_MS;
  if (state === 'missing' && (failedLately || !store.durable)) {
    return { note: 'Searched by words only: the embedding model is missing. To get it: memoryctl embed' };
  }
  try {
    const model = await obtainModel(context);
    if (store.writable) requeueOutdated(store);
    if (store.writable && missingBlocks(store).length > 0) store.write(() => mendSketches(store));
    let pending = countUnembedded(store);
    const deadline = Date.now() + INLINE_MS;
    if (store.writable && pending > 0 && pending <= INLINE_RECORDS) {
      await embedPending(store, model, () => Date.now() < deadline);
      pending = countUnembedded(store);
    }
    if (pending >= BACKGROUND_RECORDS) embedInBackground(context);
    if (!hasVectorsOf(store, model.id))
      return { note: 'Searched by words only: nothing is embedded yet. To do it: memoryctl embed' };
    return {
      model,
      note:
        pending > 0
          ? `${count(pending, 'record')} can be found by words only, until embedded. To finish now: memoryctl embed`
          : undefined,
    };
  } catch (error) {
    if (!(error instanceof MemoryctlError)) throw error;
    if (state === 'missing') setSetting(store, DOWNLOAD_FAILED, String(Date.now()));
    return { note: `Searched by words only. ${error.message}` };
  }
}
