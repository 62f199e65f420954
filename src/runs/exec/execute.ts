import fs from 'node:fs';
import path from 'node:path';
import { requireDurable, type Context } from '../../context/context.js';
import { filterConfig } from '../../context/filter-config.js';
import { MemoryctlError, UsageError } from '../../core/errors.js';
import { sanitize } from '../../core/frame.js';
import { byteLength, BYTES_PER_TOKEN, grouped, size } from '../../core/tokens.js';
import { WHOLE_BYTES } from '../../evidence/command-output.js';
import type { FilterConfig } from '../../filters/config.js';
import { isWithin, realPath, tempFolder } from '../../io/files.js';
import { readTree } from '../../workspace/tree.js';
import { capture } from '../capture.js';
import { readOutput, type Source } from '../capture-output.js';
import { Recording } from '../recording.js';
import { confine, whyUnconfinable, type ConfineOptions } from '../sandbox/confine.js';
import { saveOutput } from '../save-output.js';
import { buildArgv, formatCommand, type Language } from './languages.js';
import { findPassages } from './passages.js';

export interface Job {
  language: Language;
  code: string;
  /** The file whose text the code gets. */
  file?: string;
  label?: string;
  cwd?: string;
  /** Milliseconds. */
  timeout?: number;
  /** What to look for in a large output. */
  queries: string[];
  /** Tokens for the answer. */
  budget: number;
}

export interface Executed {
  /** The filtered output, with the exit code and the ref. */
  text: string;
  exitCode: number | null;
  /** Why memoryctl ended it, if it did. */
  stopped?: string;
}

const DEFAULT_TIMEOUT_MS = 120_000;
const [RECEIPT_TOKENS, SUMMARY_TOKENS] = [40, 70];
const MAX_OUTPUT_BYTES = 256e6;
/** Linux limits the length of one argument. */
const MAX_CODE_BYTES = 120_000;

/** Fails, with the reason, unless code can be confined here and its output kept. */
export function requireConfinement(context: Context, options: ConfineOptions): void {
  const reason = whyUnconfinable(options);
  if (reason) throw new MemoryctlError(`Nothing was run, since it could not be confined. ${reason}`);
  requireDurable(context);
}

/** Runs code in the sandbox, and keeps the run as evidence. `signal` ends it with all that it started. */
export async function execute(
  context: Context,
  job: Job,
  options: ConfineOptions,
  signal: AbortSignal,
): Promise<Executed> {
  const { language, code, label, queries, timeout = DEFAULT_TIMEOUT_MS } = job;
  if (byteLength(code) > MAX_CODE_BYTES || code.includes('\0'))
    throw new UsageError(`The code must be text of at most ${size(MAX_CODE_BYTES)}. Put it in a file, and run that.`);
  const cwd = resolveInRoot(context, 'folder', job.cwd ?? '.');
  const file = job.file === undefined ? undefined : resolveInRoot(context, 'file', job.file);
  signal.throwIfAborted();
  const tree = readTree(context.cwd, context.env);

  let stopped: string | undefined;
  let bytes = 0;
  const chunks: Buffer[] = [];
  const source: Source = async (push) => {
    const confined = confine(buildArgv(language, code, file, options.env), cwd, options);
    let kill: ((signal: 'SIGKILL') => void) | undefined;
    const stop = (why: string): void => {
      stopped ??= why;
      kill?.('SIGKILL');
    };
    const cancel = (): void => stop('cancelled');
    const timer = setTimeout(stop, timeout, `timed out after ${grouped(timeout)} ms`);
    signal.addEventListener('abort', cancel);
    try {
      return await capture({
        argv: confined.argv,
        env: confined.env,
        cwd,
        ownGroup: true,
        onStart(given) {
          kill = given;
          if (stopped) stop(stopped);
        },
        onOutput(chunk) {
          bytes += chunk.length;
          if (bytes > MAX_OUTPUT_BYTES) stop(`printed over ${size(MAX_OUTPUT_BYTES)}`);
          if (bytes <= WHOLE_BYTES) chunks.push(chunk);
          return push(chunk);
        },
      });
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', cancel);
      confined.release();
    }
  };

  const recording = new Recording(tempFolder(context.env));
  try {
    const { output, ...read } = await readOutput(source, recording, queries.join(' '), buildFilterConfig(context, job));
    if (!output)
      throw new MemoryctlError(
        `It ended with exit ${read.exitCode}, but the temporary folder has no room for its output.`,
      );
    const command = formatCommand(language, code, file && path.relative(cwd, file));
    const whole = bytes <= WHOLE_BYTES ? Buffer.concat(chunks).toString() : undefined;
    // A killed run gets no tree, so that its outcome is not taken for the result of those files.
    const origin = { origin: 'run', tree: stopped ? undefined : tree, cwd } as const;
    const captured = { ...read, ...origin, whole, output, command, label: sanitize(label ?? '') };
    const room = (job.budget - RECEIPT_TOKENS) * BYTES_PER_TOKEN;
    const searches = queries.length > 0 && read.sample.bytes > room;
    // A failure gets half the budget to show its cause. A success gets a short summary, and passages get the rest.
    const budget = searches
      ? Math.max(SUMMARY_TOKENS, read.exitCode === 0 ? 0 : Math.floor(job.budget / 2))
      : job.budget;
    const more = (shown: string): string => findPassages(read.sample, queries, shown, room - byteLength(shown));
    const { text, exitCode } = saveOutput(context, { ...captured, more: searches ? more : undefined }, { budget });
    return { text, exitCode, stopped };
  } finally {
    recording.close();
  }
}

/** Code prints what its author wants to read, so an output that fits the answer is not filtered. */
function buildFilterConfig(context: Context, { budget }: Job): FilterConfig {
  const config = filterConfig(context) ?? { rules: {}, keep: [], drop: [] };
  return { ...config, rules: { 'general.short': (budget - RECEIPT_TOKENS) * BYTES_PER_TOKEN, ...config.rules } };
}

function resolveInRoot({ cwd }: Context, kind: 'file' | 'folder', given: string): string {
  const real = realPath(path.resolve(cwd, given));
  if (!isWithin(cwd, real)) throw new UsageError(`${given} lies outside the working folder, ${cwd}.`);
  const stats = fs.statSync(real, { throwIfNoEntry: false });
  if (!(kind === 'file' ? stats?.isFile() : stats?.isDirectory()))
    throw new UsageError(`There is no ${kind} ${given} in ${cwd}.`);
  return real;
}
