import fs from 'node:fs';
import path from 'node:path';
import packageJson from '../../../package.json' with { type: 'json' };
import type { Context } from '../../context/context.js';
import { codeOf, MemoryctlError, UsageError } from '../../core/errors.js';
import { displayable } from '../../core/frame.js';
import { obj, tryParse } from '../../core/json.js';
import { positive } from '../../core/options.js';
import { count } from '../../core/tokens.js';
import { AppServer, CodexFailure } from '../../hosts/codex/app-server.js';
import { codex } from '../../hosts/codex/index.js';
import type { Errand } from '../../hosts/codex/transient.js';
import { resolveHome } from '../../hosts/host.js';
import { tempOf } from '../../io/files.js';
import { setSetting, setting } from '../../store/settings.js';

/** For what is done by the user's own Codex, and spends its quota. */
export interface CodexOptions {
  /** Seconds to wait for Codex. Default: 300. */
  timeout?: number;
  /** Interrupts the work. The temporary thread is still removed. */
  signal?: AbortSignal;
}

const DEFAULT_SECONDS = 300;
const MOST_SECONDS = 86_400;
const TIDY_MS = 20_000;
/** The temporary threads that are on disk, each with the process that made it, so that a killed one's can be removed. */
const TRANSIENTS = 'transient threads';

/** Starts the user's Codex, has it do some work, and leaves no thread or process. `offline` is what to do without it. */
export async function withCodex<T>(
  context: Context,
  options: CodexOptions,
  offline: string,
  work: (errand: Errand) => Promise<T>,
): Promise<T> {
  const seconds = secondsOf(options);
  const timeout = AbortSignal.timeout(seconds * 1000);
  const signal = AbortSignal.any([timeout, ...(options.signal ? [options.signal] : [])]);
  const folder = fs.mkdtempSync(path.join(tempOf(context.env), 'memoryctl-'));
  const made: string[] = [];
  const started = (thread: string): void => {
    made.push(thread);
    updateTransients(context, (all) => (all[thread] = process.pid));
  };
  const server = start(context, folder);
  try {
    await server.initialize(packageJson.version, signal);
    context.warn(`Asking your Codex, which spends its quota. This waits up to ${count(seconds, 'second')}.`);
    return await work({ server, signal, folder, started });
  } catch (error) {
    const late = `Codex did not finish within ${count(seconds, 'second')}. Allow more with --timeout.`;
    if (options.signal?.aborted) throw new MemoryctlError('Interrupted. Nothing was stored.', { cause: error });
    if (!(error instanceof CodexFailure) && (error as Error).name !== 'TimeoutError') throw error;
    const what = error instanceof CodexFailure ? displayable(error.message) : late;
    throw new MemoryctlError(`${what}\nWithout Codex: ${offline}`, { cause: error });
  } finally {
    let left = await remove(context, server, [...made, ...abandoned(context)]);
    await server.stop();
    if (left.some((thread) => made.includes(thread))) left = await removeAfresh(context, folder, left);
    for (const thread of left.filter((each) => made.includes(each)))
      context.warn(
        `Codex did not delete its temporary thread ${thread}. The next command that uses Codex tries again.`,
      );
    // Windows refuses while a process that Codex left is in it, and an empty folder is not worth the answer.
    await fs.promises.rm(folder, { recursive: true, force: true }).catch(() => {});
  }
}

export function secondsOf({ timeout = DEFAULT_SECONDS }: CodexOptions): number {
  if (timeout > MOST_SECONDS)
    throw new UsageError(`The timeout is in seconds, and at most ${MOST_SECONDS}, not ${timeout}.`);
  return positive('timeout', timeout);
}

function start({ env, cwd }: Context, folder: string): AppServer {
  // Paths were given from the user's folder, and Codex starts in another.
  const program = env.CODEX_BIN && /[/\\]/.test(env.CODEX_BIN) ? path.resolve(cwd, env.CODEX_BIN) : env.CODEX_BIN;
  const home = env.CODEX_HOME && path.resolve(cwd, env.CODEX_HOME);
  return new AppServer({ ...env, CODEX_BIN: program, CODEX_HOME: home, CODEX_THREAD_ID: undefined }, folder);
}

/** Deletes threads, and returns those that are still on disk. */
async function remove(context: Context, server: AppServer, threads: string[]): Promise<string[]> {
  if (threads.length === 0) return [];
  const signal = AbortSignal.timeout(TIDY_MS);
  for (const threadId of threads) await server.request('thread/delete', { threadId }, signal).catch(() => {});
  const there = new Set(codex.discover(resolveHome(codex, context)).map(({ id }) => id));
  updateTransients(context, (all) => threads.forEach((thread) => there.has(thread) || delete all[thread]));
  return threads.filter((thread) => there.has(thread));
}

/** For when the first Codex died or hung. */
async function removeAfresh(context: Context, folder: string, threads: string[]): Promise<string[]> {
  const server = start(context, folder);
  try {
    await server.initialize(packageJson.version, AbortSignal.timeout(TIDY_MS));
    return await remove(context, server, threads);
  } catch {
    return threads;
  } finally {
    await server.stop();
  }
}

function abandoned({ store }: Context): string[] {
  const isGone = (pid: unknown): boolean => {
    try {
      return !process.kill(Number(pid), 0);
    } catch (error) {
      return codeOf(error) !== 'EPERM';
    }
  };
  const all = Object.entries(obj(tryParse(setting(store, TRANSIENTS))));
  return store.durable ? all.flatMap(([thread, pid]) => (isGone(pid) ? thread : [])) : [];
}

function updateTransients({ store }: Context, change: (all: Record<string, unknown>) => void): void {
  store.write(() => {
    const all = obj(tryParse(setting(store, TRANSIENTS)));
    change(all);
    setSetting(store, TRANSIENTS, Object.keys(all).length > 0 ? JSON.stringify(all) : undefined);
  });
}
