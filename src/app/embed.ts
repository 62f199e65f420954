import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import os from 'node:os';
import { MemoryctlError, UsageError } from '../core/errors.js';
import { count } from '../core/tokens.js';
import { embedPending, requeueOutdated } from '../recall/embedding.js';
import { dropLease, holdLease, isLeased } from '../recall/lease.js';
import type { Model } from '../recall/model.js';
import { setSetting, setting } from '../store/settings.js';
import { mendSketches, missingBlocks } from '../store/sketches.js';
import { countUnembedded, hasVectorsOf } from '../store/vectors.js';
import { requireDurable, type Context } from './context.js';
import { sync } from './import/sync.js';
import { isEmbeddingOff, modelsFolder, modelStatus, obtainModel, switchModel } from './model.js';
import type { EmbedOptions, EmbedResult } from './types.js';

export { modelStatus };

/** A search embeds a few new records itself, for at most this long. More are left to a background process. */
const INLINE_RECORDS = 200;
const INLINE_MS = 1500;
const BACKGROUND_RECORDS = 20;
const MOST_THREADS = 4;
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
  const model = await obtainModel(context, Math.min(MOST_THREADS, os.availableParallelism()));
  requeueOutdated(store);
  const total = countUnembedded(store);
  const embedded = await embedAll(context, model, true, (done) => context.progress({ task: 'embed', done, total }));
  return { embedded, pending: countUnembedded(store) };
}

/** The background process: one thread at the lowest priority, gone when the work is done or another takes it. */
export async function embedQuietly(context: Context): Promise<void> {
  if (modelStatus(context) !== 'ready' || !context.store.durable || !holdLease(context.store, false)) return;
  os.setPriority(os.constants.priority.PRIORITY_LOW);
  await embedAll(context, await obtainModel(context, 1), false, () => {});
}

export function embedInBackground(context: Context): void {
  const { store } = context;
  if (
    !store.durable ||
    modelStatus(context) !== 'ready' ||
    isLeased(store) ||
    countUnembedded(store) < BACKGROUND_RECORDS
  )
    return;
  const env = { ...context.env, MEMORYCTL_HOME: context.home, MEMORYCTL_MODELS: modelsFolder(context) };
  const cli = createRequire(import.meta.url).resolve('#cli');
  const child = spawn(process.execPath, [cli, 'embed', '--background'], {
    cwd: context.home,
    env,
    detached: true,
    stdio: 'ignore',
    windowsHide: true,
  }).on('error', () => {}); // the next search or `embed` does the work instead
  child.unref();
  context.adopt?.(child);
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

async function embedAll(
  { store }: Context,
  model: Model,
  force: boolean,
  report: (done: number) => void,
): Promise<number> {
  try {
    return await embedPending(store, model, (done) => (report(done), holdLease(store, force)));
  } finally {
    dropLease(store);
  }
}
