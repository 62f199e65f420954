import type { Context } from '../context/context.js';
import { filterConfig } from '../context/filter-config.js';
import { UsageError } from '../core/errors.js';
import type { FilterConfig } from '../filters/config.js';
import { Sampler } from '../filters/sample.js';
import { tempOf } from '../io/files.js';
import { checkBudget } from './present.js';
import { Recording } from './recording.js';
import { keep, type Taken } from './save-output.js';
import type { FilterOptions, Run } from './types.js';

/** Gives an output to `push` until its end, and then says how it ended. */
export type Source = (
  push: (chunk: Buffer) => Promise<void> | undefined,
) => Promise<{ exitCode: number | null; captured: boolean; outlived?: boolean }>;

/** As `filter`, for a server: with no fall-back, since its client still has the output. */
export async function filterServed(
  context: Context,
  input: Uint8Array | AsyncIterable<Uint8Array>,
  options: FilterOptions,
): Promise<Run> {
  checkBudget(options.budget);
  const recording = new Recording(tempOf(context.env), () => {});
  try {
    const { output, ...read } = await readAll(
      sourceOf(input, options),
      recording,
      options.focus,
      filterConfig(context),
    );
    if (!output) throw new Error('the temporary folder is full');
    return keep(context, { ...read, output, command: options.command ?? '', origin: 'served' }, options);
  } finally {
    recording.close();
  }
}

type Read = Pick<Taken, 'at' | 'exitCode' | 'outlived' | 'sample' | 'config'> & {
  output: Taken['output'] | null;
  captured: boolean;
};

export async function readAll(
  source: Source,
  recording: Recording,
  focus: string | undefined,
  config: FilterConfig | undefined,
): Promise<Read> {
  const at = Date.now();
  const sampler = new Sampler({ focus, config });
  const ending = await source((chunk) => (sampler.push(chunk), recording.push(chunk)));
  return { ...ending, at, config, output: await recording.finish(), sample: sampler.finish() };
}

export function sourceOf(
  input: Uint8Array | string | AsyncIterable<Uint8Array>,
  { exitCode = null }: FilterOptions,
): Source {
  if (exitCode !== null && !Number.isSafeInteger(exitCode))
    throw new UsageError(`The exit code must be a whole number, not ${exitCode}.`);
  return async (push) => {
    const chunks = typeof input === 'string' || input instanceof Uint8Array ? [Buffer.from(input)] : input;
    for await (const chunk of chunks) await push(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
    return { exitCode, captured: true };
  };
}
