import { createRequire } from 'node:module';
import type * as Onnx from 'onnxruntime-common'; // what onnxruntime-node exports; it has no types of its own

/** Runs a model on one text's token ids. It gives a row of `width` numbers for each token, or one for the whole text. */
export type Network = (ids: number[]) => Promise<{ rows: Float32Array; width: number }>;

const QUICK_TO_LOAD = {
  graphOptimizationLevel: 'disabled',
  enableCpuMemArena: false,
  enableMemPattern: false,
} as const;

/** `bulk` optimises the model for many texts, which makes it slower to load. */
export async function loadNetwork(file: string, bulk: boolean): Promise<Network> {
  const { InferenceSession, Tensor } = createRequire(import.meta.url)('onnxruntime-node') as typeof Onnx;
  const session = await InferenceSession.create(file, {
    logSeverityLevel: 4,
    intraOpNumThreads: 1,
    ...(!bulk && QUICK_TO_LOAD),
  });
  const output = session.outputNames.find((each) => each === 'sentence_embedding') ?? session.outputNames[0] ?? '';
  return async (ids) => {
    const inputs = session.inputNames.map((input): [string, Onnx.Tensor] => {
      const values = input === 'input_ids' ? ids : ids.map(() => Number(input === 'attention_mask'));
      return [input, new Tensor('int64', BigInt64Array.from(values, BigInt), [1, ids.length])];
    });
    const { data, dims } = (await session.run(Object.fromEntries(inputs), [output]))[output] as Onnx.Tensor;
    return { rows: data as Float32Array, width: dims.at(-1) ?? 0 };
  };
}
