import fs from 'node:fs';
import path from 'node:path';
import packageJson from '../../../package.json' with { type: 'json' };
import type { Context } from '../../context/context.js';
import { MemoryctlError, UsageError } from '../../core/errors.js';
import { sanitize } from '../../core/frame.js';
import { obj, tryParse } from '../../core/json.js';
import { positive } from '../../core/options.js';
import { count } from '../../core/tokens.js';
import { AppServer } from '../../hosts/codex/app-server.js';
import { codex } from '../../hosts/codex/index.js';
import { CodexFailure } from '../../hosts/codex/rpc.js';
import type { AppServerSession } from '../../hosts/codex/transient.js';
import { resolveHome } from '../../hosts/host.js';
import { tempFolder } from '../../io/files.js';
import { isAlive } from '../../search/embedding/lease.js';
import { setSetting, setting } from '../../store/settings.js';

/** Options of the commands that start the user's Codex and spend its quota. */
export interface CodexOptions {
  /** Seconds to wait for Codex. Default: 300. */
  timeout?: number;
  /** Interrupts the work. The temporary thread is still removed. */
  signal?: AbortSignal;
}

const DEFAULT_TIMEOUT_SECONDS = 300;
const MAX_TIMEOUT_SECONDS = 86_400;
const CLEANUP_TIMEOUT_MS = 20_000;
/** The setting that maps each temporary thread to its process id, so that those of killed processes can be deleted. */
const TRANSIENTS = 'transient threads';

/** Runs `work` in the user's Codex, then deletes its temporary threads. Errors suggest `alternative`. */
export async function withCodex<T>(
  context: Context,
  options: CodexOptions,
  alternative: string,
  work: (session: AppServerSession) => Promise<T>,
): Promise<T> {
  const seconds = parseTimeoutSeconds(options);
  const timeout = AbortSignal.timeout(seconds * 1000);
  const signal = AbortSignal.any([timeout, ...(options.signal ? [options.signal] : [])]);
  const folder = fs.mkdtempSync(path.join(tempFolder(context.env), 'memoryctl-'));
  const created: string[] = [];
  const started = (thread: string): void => {
    created.push(thread);
    updateTransients(context, (all) => Object.assign(all, { [thread]: process.pid }));
  };
  const server = startServer(context, folder);
  try {
    await server.initialize(packageJson.version, signal);
    context.warn(`Asking your Codex, which spends its quota. This waits up to ${count(seconds, 'second')}.`);
    return await work({ server, signal, folder, started });
  } catch (error) {
    const late = `Codex did not finish within ${count(seconds, 'second')}. Allow more with --timeout.`;
    if (options.signal?.aborted) throw new MemoryctlError('Interrupted. Nothing was stored.', { cause: error });
    if (!(error instanceof CodexFailure) && (error as Error).name !== 'TimeoutError') throw error;
    const what = error instanceof CodexFailure ? sanitize(error.message) : late;
    throw new MemoryctlError(`${what}\nWithout Codex: ${alternative}`, { cause: error });
  } finally {
    let left = await deleteThreads(context, server, [...created, ...listAbandoned(context)]);
    await server.stop();
    if (left.some((thread) => created.includes(thread))) left = await retryDelete(context, folder, left);
    for (const thread of left.filter((each) => created.includes(each)))
      context.warn(
        `Codex did not delete its temporary thread ${thread}. The next command that uses Codex tries again.`,
      );
    // Windows cannot delete the folder while a child of Codex is in it. That must not fail the command.
    await fs.promises.rm(folder, { recursive: true, force: true }).catch(() => {});
  }
}

export function parseTimeoutSeconds({ timeout = DEFAULT_TIMEOUT_SECONDS }: CodexOptions): number {
  if (timeout > MAX_TIMEOUT_SECONDS)
    throw new UsageError(`The timeout is in seconds, and at most ${MAX_TIMEOUT_SECONDS}, not ${timeout}.`);
  return positive('timeout', timeout);
}

export function startServer({ env, cwd }: Context, folder: string): AppServer {
  // Paths were given from the user's folder, and Codex starts in another.
  const program = env.CODEX_BIN && /[/\\]/.test(env.CODEX_BIN) ? path.resolve(cwd, env.CODEX_BIN) : env.CODEX_BIN;
  const home = env.CODEX_HOME && path.resolve(cwd, env.CODEX_HOME);
  return new AppServer({ ...env, CODEX_BIN: program, CODEX_HOME: home, CODEX_THREAD_ID: undefined }, folder);
}

/** Deletes threads, and returns those that are still on disk. */
async function deleteThreads(context: Context, server: AppServer, threads: string[]): Promise<string[]> {
  if (threads.length === 0) return [];
  const signal = AbortSignal.timeout(CLEANUP_TIMEOUT_MS);
  for (const threadId of threads) await server.request('thread/delete', { threadId }, signal).catch(() => {});
  const onDisk = new Set(codex.discover(resolveHome(codex, context)).map(({ id }) => id));
  updateTransients(context, (all) => {
    for (const thread of threads) if (!onDisk.has(thread)) delete all[thread];
  });
  return threads.filter((thread) => onDisk.has(thread));
}

/** Deletes threads through a new Codex, for when the first one died or hung. */
async function retryDelete(context: Context, folder: string, threads: string[]): Promise<string[]> {
  const server = startServer(context, folder);
  try {
    await server.initialize(packageJson.version, AbortSignal.timeout(CLEANUP_TIMEOUT_MS));
    return await deleteThreads(context, server, threads);
  } catch {
    return threads;
  } finally {
    await server.stop();
  }
}

function listAbandoned({ store }: Context): string[] {
  const all = Object.entries(obj(tryParse(setting(store, TRANSIENTS))));
  return store.durable ? all.flatMap(([thread, pid]) => (isAlive(Number(pid)) ? [] : thread)) : [];
}

function updateTransients({ store }: Context, change: (all: Record<string, unknown>) => void): void {
  store.write(() => {
    const all = obj(tryParse(setting(store, TRANSIENTS)));
    change(all);
    setSetting(store, TRANSIENTS, Object.keys(all).length > 0 ? JSON.stringify(all) : undefined);
  });
}
