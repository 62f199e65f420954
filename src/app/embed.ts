import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { MemoryctlError } from '../core/errors.js';
import { count } from '../core/tokens.js';
import { embedPending } from '../recall/embedding.js';
import { dropLease, holdLease, isLeased } from '../recall/lease.js';
import { downloadModel, findModel } from '../recall/model-files.js';
import { loadModel, type Model } from '../recall/model.js';
import { setSetting, setting } from '../store/settings.js';
import { countUnembedded } from '../store/vectors.js';
import { requireDurable, type Context } from './context.js';
import { sync } from './import/sync.js';
import type { EmbedResult, Status } from './types.js';

/** A search embeds a few new records itself, for at most this long. More are left to a background process. */
const INLINE_RECORDS = 200;
const INLINE_MS = 1500;
const BACKGROUND_RECORDS = 20;
/** After a failed download, searches do not wait on the network again for this long. */
const RETRY_DOWNLOAD_MS = 60 * 60_000;
const DOWNLOAD_FAILED = 'download failed at';

export function modelStatus(context: Context): Status['search']['model'] {
  if (/^(?:off|0|false|no)$/i.test(context.env.MEMORYCTL_EMBED ?? '')) return 'off';
  return findModel(modelsFolder(context)) ? 'ready' : 'missing';
}

/** Finishes the pending vectors, downloading the model first if need be. It takes over from a background process. */
export async function embed(context: Context): Promise<EmbedResult> {
  requireDurable(context);
  sync(context);
  const { store } = context;
  const total = countUnembedded(store);
  if (modelStatus(context) === 'off') {
    context.warn('MEMORYCTL_EMBED is off, so nothing was embedded.');
    return { embedded: 0, pending: total };
  }
  const embedded = await embedAll(context, await obtainModel(context), true, (done) =>
    context.progress({ task: 'embed', done, total }),
  );
  return { embedded, pending: countUnembedded(store) };
}

/** The background process: one thread at the lowest priority, gone when the work is done or another takes it. */
export async function embedQuietly(context: Context): Promise<void> {
  const folder = findModel(modelsFolder(context));
  if (!folder || !context.store.durable || !holdLease(context.store, false)) return;
  os.setPriority(os.constants.priority.PRIORITY_LOW);
  await embedAll(context, await loadModel(folder, 1), false, () => {});
}

export function embedInBackground(context: Context): void {
  const { store } = context;
  if (
    !store.durable ||
    modelStatus(context) !== 'ready' ||
    countUnembedded(store) < BACKGROUND_RECORDS ||
    isLeased(store)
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
    return { note: 'Searched by words only: the embedding model has not been downloaded. To get it: memoryctl embed' };
  }
  try {
    const model = await obtainModel(context);
    const deadline = Date.now() + INLINE_MS;
    if (store.writable && countUnembedded(store) <= INLINE_RECORDS)
      await embedPending(store, model, () => Date.now() < deadline);
    embedInBackground(context);
    const pending = countUnembedded(store);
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

async function obtainModel(context: Context): Promise<Model> {
  const models = modelsFolder(context);
  const hub = context.env.HF_ENDPOINT || 'https://huggingface.co';
  const folder =
    findModel(models) ??
    (await downloadModel(models, hub, (done, total) => context.progress({ task: 'download', done, total })));
  return (context.model ??= await loadModel(folder));
}

export function modelsFolder({ cwd, env, home }: Context): string {
  return path.resolve(cwd, env.MEMORYCTL_MODELS || path.join(home, 'models'));
}
