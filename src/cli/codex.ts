import { Option } from 'commander';
import { wholeNumber } from './perform.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function timeoutOption(): Option {
  return new Option('--timeout <seconds>', 'how long to wait for Codex (default: 300)').argParser(wholeNumber);
}

/** Turns the first Ctrl-C into an abort, so that Codex's temporary thread is removed. A second one ends the process. */
export async function interruptible<T>(
  usesCodex: boolean | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  for (const name of usesCodex ? SIGNALS : []) process.once(name, abort);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, abort);
  }
}
