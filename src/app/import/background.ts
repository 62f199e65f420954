/** The import that hooks and the MCP server start, so that a thread is stored before its host deletes it. */
import fs from 'node:fs';
import os from 'node:os';
import { messageOf } from '../../core/errors.js';
import { displayable } from '../../core/frame.js';
import { strings } from '../../core/json.js';
import type { Transcript } from '../../hosts/host.js';
import { requireHost } from '../../hosts/index.js';
import { dropLease, holdLease } from '../../recall/lease.js';
import { isDamage } from '../../store/damage.js';
import { setSetting, setting } from '../../store/settings.js';
import type { Context } from '../context.js';
import { embedInBackground } from '../embed.js';
import { logHookFault, logSkippedLines } from '../hook-jobs/log.js';
import { attachTreeMarks } from '../hook-jobs/tree-marks.js';
import type { HookCall } from '../hook-jobs/types.js';
import { collectSpool } from '../runs/spool.js';
import { listSetUpHosts } from '../setup/installed.js';
import { emptyResult } from './intake.js';
import { linkThreads } from './link.js';
import { staleAmong } from './stale.js';
import { discoverAll } from './sync.js';
import { importTranscripts } from './transcripts.js';

const LEASE = 'importer';
/** A process that finds the lease taken sets this, and the holder then makes another pass. */
const WANTED = 'import wanted';

/** Imports the calling thread, and then what is new in any project of its host and of the hosts that are set up. */
export function importInBackground(context: Context, call: Partial<HookCall>): void {
  // The folder was there when this process was started. If it has been deleted since, it must not come back.
  if (!fs.existsSync(context.home)) return;
  try {
    const hosts = new Set(strings([call.thread?.host, ...listSetUpHosts(context).map(({ name }) => name)]));
    if (hosts.size === 0 || !context.store.durable) return;
    const discover = (): Transcript[] => discoverAll(context).filter(({ host }) => hosts.has(host));
    if (call.thread) importNow(context, findOwn(discover(), call.thread, call.transcript));
    collectSpool(context);
    attachTreeMarks(context);
    importAllInTurn(context, discover);
    embedInBackground(context);
  } catch (error) {
    // `doctor` finds damage by itself, and the entry would outlast the repair.
    if (isDamage(error) || !fs.existsSync(context.home)) return;
    const reason = displayable(messageOf(error)).slice(0, 400);
    logHookFault(context.home, call.thread?.host ?? 'mcp', `the import failed: ${reason}`);
  }
}

/** The thread's transcript and those that its host keeps with it, such as its subagents'. */
function findOwn(discovered: Transcript[], thread: HookCall['thread'], file: string | undefined): Transcript[] {
  const named = file && fs.existsSync(file) ? requireHost(thread.host).group([file]) : [];
  const ids = new Set([thread.id, ...named.map(({ id }) => id)]);
  const found = discovered.filter(({ host, id }) => host === thread.host && ids.has(id));
  return found.length > 0 ? found : named;
}

/** One process at a time goes over every project, since the first pass can be long. */
function importAllInTurn(context: Context, discover: () => Transcript[]): void {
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
    importNow(context, staleAmong(context, discover(), { all: true }));
    if (!store.write(release)) return;
  }
}

function importNow(context: Context, transcripts: Transcript[]): void {
  if (transcripts.length === 0) return;
  const result = emptyResult();
  importTranscripts(context, transcripts, result, { attach: false, onWarning: () => {} });
  linkThreads(context.store);
  // A file that could not be read at all is tried again, and named, by the next command that needs it.
  const reasons = result.skipped.flatMap(({ file, line, reason }) =>
    line > 0 ? displayable(`${file}:${line}: ${reason}`) : [],
  );
  if (reasons.length > 0) logSkippedLines(context.home, reasons);
}
