import type { Context } from '../context/context.js';
import { isEmbeddingOff } from '../context/embedding-switch.js';
import { messageOf } from '../core/errors.js';
import { sha256 } from '../core/ids.js';
import { importInForeground } from '../import/background.js';
import { startBackgroundImport } from '../import/start-background.js';
import { signatureOf } from '../import/transcripts.js';
import { listSetUpHosts } from '../setup/installed.js';
import { discoverAll } from '../threads/discover.js';

const INTERVAL_MS = 60_000;
/** An import in this process lets the host's first requests go before it. */
const FIRST_DELAY_MS = 1000;

/**
 * Has the threads of the hosts that are set up imported now, whenever they have changed, and when the returned function
 * is called. A server lives as long as its session, so this serves hosts that have no hook at the end of a turn.
 */
export function keepImporting(context: Context): () => void {
  if (listSetUpHosts(context).length === 0) return () => {};
  return isEmbeddingOff(context) ? keepImportingHere(context) : keepStartingImports(context);
}

/** With background work off, the server imports between requests. */
function keepImportingHere(context: Context): () => void {
  const catchUp = (): void => reporting(() => importInForeground(context, {}, { catchUp: true }));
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
    const now = sha256(discoverAll(context).map(signatureOf).join());
    if (now !== seen) start();
    seen = now;
  };
  const timer = setInterval(reporting, INTERVAL_MS, startIfChanged).unref();
  reporting(start);
  return () => {
    clearInterval(timer);
    reporting(start);
  };
}

/** The tools must go on answering. A host logs its servers' standard error. */
function reporting(work: () => void): void {
  try {
    work();
  } catch (error) {
    process.stderr.write(`memoryctl: cannot start an import: ${messageOf(error)}\n`);
  }
}
