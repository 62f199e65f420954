import { createRequire } from 'node:module';

export interface Tensor {
  type: string;
  dims: number[];
  data: BigInt64Array | Float32Array;
}

export interface Session {
  readonly inputNames: string[];
  readonly outputNames: string[];
  loadModel(file: string, options: object): void;
  run(inputs: Record<string, Tensor>, outputs: Record<string, null>, options: object): Record<string, Tensor>;
}

/**
 * Opens a model with ONNX Runtime's addon, whose version is pinned. The package's JavaScript only wraps it in promises,
 * and takes as long to load. With `bulk`, the model is made ready for many texts; without, it loads sooner.
 */
export function openSession(file: string, bulk: boolean): Session {
  const { binding } = createRequire(import.meta.url)('onnxruntime-node/dist/binding.js') as {
    binding: { InferenceSession: new () => Session };
  };
  const session = new binding.InferenceSession();
  const brief = {
    graphOptimizationLevel: 'disabled',
    enableCpuMemArena: false,
    enableMemPattern: false,
  };
  session.loadModel(file, { logSeverityLevel: 4, intraOpNumThreads: 1, ...(!bulk && brief) });
  return session;
}
