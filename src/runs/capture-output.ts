import type { Context } from '../context/context.js';
import { filterConfig } from '../context/filter-config.js';
import { UsageError } from '../core/errors.js';
import type { FilterConfig } from '../filters/config.js';
import { Sampler } from '../filters/sample.js';
import { tempFolder } from '../io/files.js';
import { checkBudget } from './present.js';
import { Recording } from './recording.js';
import { saveOutput, type CapturedOutput } from './save-output.js';
import type { FilterOptions, RunResult } from './types.js';

/** Passes each chunk of an output to `push`, and resolves with the exit status. */
export type Source = (
  push: (chunk: Buffer) => Promise<void> | undefined,
) => Promise<{ exitCode: number | null; outlived?: boolean }>;

/** Filters and saves an output that the caller also has. Throws if saving fails. */
export async function filterAndSave(
  context: Context,
  input: Uint8Array | string | AsyncIterable<Uint8Array>,
  options: FilterOptions,
  { origin, tree, at }: Pick<CapturedOutput, 'origin' | 'tree'> & { at?: number },
): Promise<RunResult> {
  checkBudget(options.budget);
  const recording = new Recording(tempFolder(context.env));
  try {
    const source = createSource(input, options);
    const { output, ...read } = await readOutput(source, recording, options.focus, filterConfig(context));
    if (!output) throw new Error('the temporary folder is full');
    const command = options.command ?? '';
    return saveOutput(context, { ...read, output, command, origin, tree, at: Math.round(at ?? read.at) }, options);
  } finally {
    recording.close();
  }
}

type ReadOutput = Pick<CapturedOutput, 'at' | 'exitCode' | 'outlived' | 'sample' | 'config'> & {
  output: CapturedOutput['output'] | null;
};

export async function readOutput(
  source: Source,
  recording: Pick<Recording, 'push' | 'finish'>,
  focus: string | undefined,
  config: FilterConfig | undefined,
): Promise<ReadOutput> {
  const at = Date.now();
  const sampler = new Sampler({ focus, config });
  const ending = await source((chunk) => {
    sampler.push(chunk);
    return recording.push(chunk);
  });
  return { ...ending, at, config, output: await recording.finish(), sample: sampler.finish() };
}

export function createSource(
  input: Uint8Array | string | AsyncIterable<Uint8Array>,
  { exitCode = null }: FilterOptions,
): Source {
  if (exitCode !== null && !Number.isSafeInteger(exitCode))
    throw new UsageError(`The exit code must be a whole number, not ${exitCode}.`);
  return async (push) => {
    const chunks = typeof input === 'string' || input instanceof Uint8Array ? [Buffer.from(input)] : input;
    for await (const chunk of chunks) await push(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
    return { exitCode };
  };
}
