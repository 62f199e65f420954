import { fromRow, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { adoptVectorTag, nextUnembedded, putVectors, stillWaits } from '../store/vectors.js';
import { CHUNKER_VERSION, chunksOf, searchableIn } from './chunks.js';
import { MODEL_NAME } from './model-files.js';
import { DIMENSIONS, type Model } from './model.js';

const BATCH_RECORDS = 32;
const BATCH_MS = 300;
const REMEMBERED_CHUNKS = 5000;

/**
 * Gives vectors to the records that wait for them, most urgent first, and returns how many it did. Each small batch
 * is saved on its own, so the work can stop anywhere; it does when `proceed` returns false.
 */
export async function embedPending(
  store: Store,
  model: Model,
  proceed: (embedded: number) => boolean,
): Promise<number> {
  adoptVectorTag(store, `${MODEL_NAME} chunker ${CHUNKER_VERSION}`);
  const known = new Map<string, Int8Array>();
  let embedded = 0;
  for (let batch; proceed(embedded) && (batch = nextUnembedded(store, BATCH_RECORDS)).length > 0;) {
    const done: [Stored, Int8Array][] = [];
    const deadline = Date.now() + BATCH_MS;
    for (const stored of batch.map(fromRow)) {
      const chunks = chunksOf(stored, searchableIn(store, stored));
      const data = new Int8Array(chunks.length * DIMENSIONS);
      for (const [index, chunk] of chunks.entries()) {
        const vector = known.get(chunk) ?? (await model.embed(chunk));
        known.set(chunk, vector);
        data.set(vector, index * DIMENSIONS);
      }
      done.push([stored, data]);
      if (Date.now() > deadline) break;
    }
    if (known.size > REMEMBERED_CHUNKS) known.clear();
    store.write(() => {
      for (const [stored, data] of done.filter(([stored]) => stillWaits(store, stored))) {
        putVectors(store, stored.key, Buffer.from(data.buffer));
        embedded++;
      }
    });
  }
  return embedded;
}
