import type { Context } from '../context/context.js';
import { isEmbeddingOff } from '../context/embedding-switch.js';
import { errorMessage } from '../core/errors.js';
import { sha256 } from '../core/ids.js';
import { importInForeground } from '../import/background.js';
import { startBackgroundImport } from '../import/start-background.js';
import { computeSignature } from '../import/transcripts.js';
import { listSetUpHosts } from '../setup/installed.js';
import { discoverAll } from '../threads/discover.js';

const INTERVAL_MS = 60_000;
/** Delays the first import in this process, so that the host's first requests are answered before it. */
const FIRST_DELAY_MS = 1000;

/**
 * Imports the threads of the hosts that are set up: now, whenever they change, and when the returned function is called.
 * This covers hosts that have no hook at the end of a turn, since a server runs for as long as their session.
 */
export function keepImporting(context: Context): () => void {
  if (listSetUpHosts(context).length === 0) return () => {};
  return isEmbeddingOff(context) ? keepImportingHere(context) : keepStartingImports(context);
}

/** With background work off, the server imports between requests. */
function keepImportingHere(context: Context): () => void {
  const catchUp = (): void => logErrors(() => importInForeground(context, {}, { catchUp: true }));
  const first = setTimeout(catchUp, FIRST_DELAY_MS).unref();
  const timer = setInterval(catchUp, INTERVAL_MS).unref();
  return () => {
    clearTimeout(first);
    clearInterval(timer);
    catchUp();
  };
}

function keepStartingImports(context: Context): () => void {
  let seen: string | undefined;
  const start = (): void => void startBackgroundImport(context);
  const startIfChanged = (): void => {
    const now = sha256(discoverAll(context).map(computeSignature).join());
    if (now !== seen) start();
    seen = now;
  };
  const timer = setInterval(logErrors, INTERVAL_MS, startIfChanged).unref();
  logErrors(start);
  return () => {
    clearInterval(timer);
    logErrors(start);
  };
}

/** Runs `work`, and writes any error to stderr, which the host logs. The server keeps running. */
function logErrors(work: () => void): void {
  try {
    work();
  } catch (error) {
    process.stderr.write(`memoryctl: cannot start an import: ${errorMessage(error)}\n`);
  }
}
