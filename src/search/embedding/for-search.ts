import type { Context } from '../../context/context.js';
import { MemoryctlError } from '../../core/errors.js';
import { count } from '../../core/tokens.js';
import { setSetting, setting } from '../../store/settings.js';
import { rebuildMissingSketches, missingBlocks } from '../../store/sketches.js';
import { countUnembedded, hasVectorsFromModel } from '../../store/vectors.js';
import { BACKGROUND_RECORDS, embedInBackground } from './background.js';
import type { Model } from './model.js';
import { embedPending, requeueOutdated } from './pending.js';
import { modelStatus, obtainModel } from './store-model.js';

/** A search embeds a few new records itself, for at most this long. More are left to a background process. */
const INLINE_RECORDS = 200;
const INLINE_MS = 1500;
/** After a failed download, searches do not wait on the network again for this long. */
const RETRY_DOWNLOAD_MS = 60 * 60_000;
const DOWNLOAD_FAILED = 'download failed at';

/** Returns the model for a search, or a note on why there is none. Without a model, the search uses words only. */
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
    if (store.writable && missingBlocks(store).length > 0) store.write(() => rebuildMissingSketches(store));
    let pending = countUnembedded(store);
    const deadline = Date.now() + INLINE_MS;
    if (store.writable && pending > 0 && pending <= INLINE_RECORDS) {
      await embedPending(store, model, () => Date.now() < deadline);
      pending = countUnembedded(store);
    }
    if (pending >= BACKGROUND_RECORDS) embedInBackground(context);
    if (!hasVectorsFromModel(store, model.id))
      return { note: 'Searched by words only: nothing is embedded yet. To do it: memoryctl embed' };
    const note = `${count(pending, 'record')} can be found by words only, until embedded. To finish now: memoryctl embed`;
    return { model, note: pending > 0 ? note : undefined };
  } catch (error) {
    if (!(error instanceof MemoryctlError)) throw error;
    if (state === 'missing') setSetting(store, DOWNLOAD_FAILED, String(Date.now()));
    return { note: `Searched by words only. ${error.message}` };
  }
}
