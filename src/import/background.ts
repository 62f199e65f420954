/** The import that hooks and the MCP server start, so that a thread is stored before its host deletes it. */
import fs from 'node:fs';
import os from 'node:os';
import { openContext, type Context } from '../context/context.js';
import { HOOK_BUSY_TIMEOUT_MS, type HookCall } from '../context/hook-call.js';
import { logHookFault, logSkippedLines } from '../context/hook-log.js';
import { errorCode, errorMessage, MemoryctlError } from '../core/errors.js';
import { sanitize } from '../core/frame.js';
import { strings } from '../core/json.js';
import type { Transcript } from '../hosts/host.js';
import { requireHost } from '../hosts/index.js';
import { attachPendingSnapshots } from '../runs/pending-snapshots.js';
import { collectSpool } from '../runs/spool.js';
import { embedInBackground } from '../search/embedding/background.js';
import { dropLease, holdLease } from '../search/embedding/lease.js';
import { listSetUpHosts } from '../setup/installed.js';
import { isDamage } from '../store/damage.js';
import { limitWaiting } from '../store/open.js';
import { setSetting, setting } from '../store/settings.js';
import { discoverAll } from '../threads/discover.js';
import { identifyProject } from './identify.js';
import { emptyImportResult } from './importer.js';
import { linkThreads } from './link.js';
import { collectNotices } from './notices.js';
import { listStale } from './stale.js';
import type { Place } from './start-background.js';
import { importTranscripts } from './transcripts.js';

const LEASE = 'importer';
/** A process that finds the lease taken sets this, and the holder then makes another pass. */
const WANTED = 'import wanted';
/** In the foreground, no other thread's import is begun after this long. */
const CATCH_UP_MS = 1000;

/** Imports the calling thread, and then what is new in any project of its host and of the hosts that are set up. */
export function importInBackground(context: Context, call: Partial<HookCall>): void {
  // The folder was there when this process was started. If it has been deleted since, it must not come back.
  if (!fs.existsSync(context.home)) return;
  withFaultLog(context, call, () => {
    const discover = makeDiscoverer(context, call);
    if (!discover || !context.store.durable) return;
    importCaller(context, call, call.thread ? discover() : []);
    importAllUnderLease(context, discover);
    embedInBackground(context);
  });
}

/**
 * Used when background work is off. Imports the calling thread, and with `catchUp` others for up to `CATCH_UP_MS`. The
 * rest waits for the next call, as does everything if the store is locked.
 */
export function importInForeground(place: Place, call: Partial<HookCall>, { catchUp }: { catchUp: boolean }): void {
  const env = { ...place.env, MEMORYCTL_HOME: place.home };
  // The agent may have removed the folder that it stood in.
  const context = openContext({ cwd: fs.existsSync(place.cwd) ? place.cwd : os.tmpdir(), env });
  withFaultLog(context, call, () => {
    const discover = makeDiscoverer(context, call);
    if (!discover) return;
    try {
      limitWaiting(context.store, HOOK_BUSY_TIMEOUT_MS);
      if (!context.store.durable) return;
      const discovered = discover();
      importCaller(context, call, discovered);
      if (catchUp) importUntilDeadline(context, listStale(context, discovered, { all: true }));
    } catch (error) {
      if (!errorCode(error).startsWith('SQLITE_BUSY')) throw error;
    } finally {
      context.close();
    }
  });
}

function withFaultLog({ home }: Context, call: Partial<HookCall>, work: () => void): void {
  try {
    work();
  } catch (error) {
    // `doctor` finds damage by itself, and the entry would outlast the repair.
    if (isDamage(error) || !fs.existsSync(home)) return;
    logImportFault(home, call.thread?.host ?? 'mcp', errorMessage(error));
  }
}

function logImportFault(home: string, host: string, reason: string): void {
  logHookFault(home, host, `the import failed: ${sanitize(reason).slice(0, 400)}`);
}

/** A function that lists the transcripts of the calling host and the set-up hosts. Undefined if there are none. */
function makeDiscoverer(context: Context, call: Partial<HookCall>): (() => Transcript[]) | undefined {
  const hosts = new Set(strings([call.thread?.host, ...listSetUpHosts(context).map(({ name }) => name)]));
  return hosts.size === 0 ? undefined : () => discoverAll(context).filter(({ host }) => hosts.has(host));
}

function importCaller(context: Context, call: Partial<HookCall>, discovered: Transcript[]): void {
  identifyProject(context);
  if (call.thread) importNow(context, findCallerTranscripts(discovered, call.thread, call.transcript));
  collectSpool(context);
  attachPendingSnapshots(context);
  collectNotices(context);
}

/** The smallest go first, so that one long transcript holds up no others. */
function importUntilDeadline(context: Context, transcripts: Transcript[]): void {
  const measure = ({ files }: Transcript): number =>
    files.reduce((sum, file) => sum + (fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0), 0);
  const sized = transcripts.map((transcript) => ({ transcript, bytes: measure(transcript) }));
  const deadline = Date.now() + CATCH_UP_MS;
  for (const { transcript } of sized.sort((one, other) => one.bytes - other.bytes)) {
    importNow(context, [transcript]);
    if (Date.now() > deadline) return;
  }
}

/** The thread's transcript and those that its host keeps with it, such as its subagents'. */
function findCallerTranscripts(
  discovered: Transcript[],
  thread: HookCall['thread'],
  file: string | undefined,
): Transcript[] {
  const named = file && fs.existsSync(file) ? requireHost(thread.host).group([file]) : [];
  const ids = new Set([thread.id, ...named.map(({ id }) => id)]);
  const found = discovered.filter(({ host, id }) => host === thread.host && ids.has(id));
  return found.length > 0 ? found : named;
}

/** One process at a time goes over every project, since the first pass can be long. */
function importAllUnderLease(context: Context, discover: () => Transcript[]): void {
  const { store } = context;
  const takeLease = (): boolean => {
    const taken = holdLease(store, false, LEASE);
    setSetting(store, WANTED, taken ? undefined : 'yes');
    return taken;
  };
  const release = (): boolean => {
    dropLease(store, LEASE);
    return setting(store, WANTED) !== undefined;
  };
  context.progress = () => void holdLease(store, false, LEASE);
  // Not the lowest priority: others wait while it holds the write lock.
  if (os.getPriority() < os.constants.priority.PRIORITY_BELOW_NORMAL)
    os.setPriority(os.constants.priority.PRIORITY_BELOW_NORMAL);
  while (store.write(takeLease)) {
    importNow(context, listStale(context, discover(), { all: true }));
    if (!store.write(release)) return;
  }
}

function importNow(context: Context, transcripts: Transcript[]): void {
  if (transcripts.length === 0) return;
  const result = emptyImportResult();
  for (const transcript of transcripts) {
    try {
      importTranscripts(context, [transcript], { result });
    } catch (error) {
      if (errorCode(error).startsWith('SQLITE_') || error instanceof MemoryctlError || isDamage(error)) throw error;
      // A transcript that crashes its reader must not block the ones after it.
      logImportFault(context.home, transcript.host, `${transcript.files.at(-1)}: ${errorMessage(error)}`);
    }
  }
  linkThreads(context.store);
  // A file that could not be read at all is tried again, and named, by the next command that needs it.
  const reasons = result.skipped.flatMap(({ file, line, reason }) =>
    line > 0 ? sanitize(`${file}:${line}: ${reason}`) : [],
  );
  if (reasons.length > 0) logSkippedLines(context.home, reasons);
}
