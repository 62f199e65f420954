import { setImmediate } from 'node:timers/promises';
import { fromRow, type Stored } from '../../store/records.js';
import type { Store } from '../../store/store.js';
import {
  adoptVectorTag,
  nextUnembedded,
  putVectors,
  isAwaitingVectors,
  vectorTag,
  type Shard,
} from '../../store/vectors.js';
import { CHUNKER_VERSION, buildChunks, readSearchable } from '../indexing/chunks.js';
import type { Model } from './model.js';
import { chosenModel, modelId } from './model-choice.js';

const BATCH_RECORDS = 32;
const BATCH_MS = 300;
const MAX_CACHED_CHUNKS = 20_000;

/** Queues again every record whose vectors came from another model or chunker version. */
export function requeueOutdated(store: Store): void {
  adoptVectorTag(store, vectorTag(modelId(chosenModel(store)), CHUNKER_VERSION));
}

/**
 * Embeds the pending records, most urgent first, and returns how many it embedded. Each small batch is saved on its
 * own, so the work can stop at any time. It stops when `proceed` returns false or another model is chosen.
 */
export async function embedPending(
  store: Store,
  model: Model,
  proceed: (embedded: number) => boolean,
  share: Shard = { part: 0, of: 1 },
): Promise<number> {
  const isChosen = (): boolean => modelId(chosenModel(store)) === model.id;
  const cache = new Map<string, Int8Array>();
  let embedded = 0;
  while (isChosen() && proceed(embedded)) {
    const batch = nextUnembedded(store, BATCH_RECORDS, share);
    if (batch.length === 0) break;
    const done: [Stored, Buffer][] = [];
    const deadline = Date.now() + BATCH_MS;
    for (const stored of batch.map(fromRow)) {
      const vectors: Int8Array[] = [];
      for (const chunk of readChunks(store, stored)) {
        const vector = cache.get(chunk) ?? (await model.embed(chunk, 'passage'));
        cache.set(chunk, vector);
        vectors.push(vector);
      }
      done.push([stored, Buffer.concat(vectors.map((vector) => new Uint8Array(vector.buffer)))]);
      if (Date.now() > deadline) break;
    }
    if (cache.size > MAX_CACHED_CHUNKS) cache.clear();
    store.write(() => {
      if (!isChosen()) return;
      requeueOutdated(store);
      for (const [stored, data] of done.filter(([stored]) => isAwaitingVectors(store, stored))) {
        putVectors(store, stored.key, data);
        embedded++;
      }
    });
    await setImmediate(); // the caller's other work gets a turn
  }
  return embedded;
}

function readChunks(store: Store, stored: Stored): string[] {
  try {
    return buildChunks(stored, readSearchable(store, stored));
  } catch (error) {
    // Another process may have removed the record, and its original with it.
    if (isAwaitingVectors(store, stored)) throw error;
    return [];
  }
}
