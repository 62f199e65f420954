import fs from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import type * as Onnx from 'onnxruntime-node';
import { MemoryctlError, messageOf } from '../core/errors.js';
import { MODEL_FILES } from './model-files.js';

export const DIMENSIONS = 384;
const MAX_TOKENS = 192;
const MAX_CHARACTERS = 2000;
/** Components of this model's unit vectors stay well under 127 / SCALE. */
export const SCALE = 400;

export interface Model {
  /** The unit vector of a text, times SCALE. */
  embed(text: string): Promise<Int8Array>;
}

interface Transformers {
  BertTokenizer: new (definition: unknown, config: object) => { encode(text: string): number[] };
}

/**
 * Transformers.js tokenizes, and ONNX Runtime is called directly: Transformers.js asks it for a WebAssembly back end
 * that its newer versions refuse, and cannot limit its threads.
 */
export async function loadModel(folder: string, threads?: number): Promise<Model> {
  const require = createRequire(import.meta.url);
  try {
    const { InferenceSession, Tensor } = require('onnxruntime-node') as typeof Onnx;
    const { BertTokenizer } = require('#transformers') as Transformers;
    const tokenizer = new BertTokenizer(
      JSON.parse(fs.readFileSync(path.join(folder, MODEL_FILES.tokenizer.name), 'utf8')),
      {},
    );
    const options = { logSeverityLevel: 4, intraOpNumThreads: threads ?? Math.min(4, availableParallelism()) } as const;
    const session = await InferenceSession.create(path.join(folder, MODEL_FILES.weights.name), options);
    return {
      // One text at a time: this model is quantized per batch, so a batch would make a vector depend on its neighbours.
      async embed(text) {
        const ids = tokenizer.encode(text.slice(0, MAX_CHARACTERS));
        ids.splice(MAX_TOKENS - 1, ids.length - MAX_TOKENS);
        const tensor = (values: number[]): Onnx.Tensor =>
          new Tensor('int64', BigInt64Array.from(values, BigInt), [1, ids.length]);
        const { last_hidden_state: states } = await session.run({
          input_ids: tensor(ids),
          attention_mask: tensor(ids.map(() => 1)),
          token_type_ids: tensor(ids.map(() => 0)),
        });
        return pool(states?.data as Float32Array);
      },
    };
  } catch (error) {
    const cause = messageOf(error).split('\n', 1)[0];
    throw new MemoryctlError(
      `Could not load the embedding model in ${folder}: ${cause}. If its files are damaged, delete them.`,
      {
        cause: error,
      },
    );
  }
}

function pool(states: Float32Array): Int8Array {
  const sum = new Float32Array(DIMENSIONS);
  for (let index = 0; index < states.length; index++)
    sum[index % DIMENSIONS] = (sum[index % DIMENSIONS] ?? 0) + (states[index] ?? 0);
  const length = Math.hypot(...sum) || 1;
  return Int8Array.from(sum, (value) => Math.max(-127, Math.min(127, Math.round((value / length) * SCALE))));
}
