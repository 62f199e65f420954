import { requireDurable, type Context } from '../context/context.js';
import { isEmbeddingOff } from '../context/embedding-switch.js';
import { UsageError } from '../core/errors.js';
import { sync } from '../import/sync.js';
import { dropLease, holdLease } from '../search/embedding/lease.js';
import { embedPending, requeueOutdated } from '../search/embedding/pending.js';
import { startWorkers } from '../search/embedding/processes.js';
import { obtainModel, switchModel } from '../search/embedding/store-model.js';
import { countUnembedded } from '../store/vectors.js';

export interface EmbedOptions {
  /** The store's model from now on: a name on Hugging Face, a folder, or `default`. All is then embedded again. */
  model?: string;
}

export interface EmbedResult {
  embedded: number;
  pending: number;
}

/** Finishes the pending vectors, downloading the model first if need be. It takes over from a background process. */
export async function embed(context: Context, options: EmbedOptions): Promise<EmbedResult> {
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
  const { parts, ended, stop } = startWorkers(context, total);
  const proceed = (own: number): boolean => {
    context.progress({ task: 'embed', done: Math.min(total, Math.round(own * parts)), total });
    return holdLease(store, true);
  };
  try {
    let embedded = await embedPending(store, model, proceed, { part: 0, of: parts });
    if (parts > 1) {
      // Embed what a slow or failed worker left.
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
