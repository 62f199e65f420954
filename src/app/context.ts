import fs from 'node:fs';
import path from 'node:path';
import { MemoryctlError, UsageError } from '../core/errors.js';
import { homeOf, realPath, type Environment } from '../io/files.js';
import type { Model } from '../recall/model.js';
import { openStore, writableCopy } from '../store/open.js';
import type { Store } from '../store/store.js';
import { workspaceOf } from '../workspace/locate.js';
import type { MemoryOptions, Progress } from './types.js';

/** What every use case works with. */
export interface Context {
  /** Opened at first use, so that a store which cannot be opened does not keep `run` from running. */
  store: Store;
  close(): void;
  cwd: string;
  workspace: string;
  env: Environment;
  /** The store's folder. */
  home: string;
  warn(message: string): void;
  progress(progress: Progress): void;
  /** The embedding model, once it has been loaded. */
  model?: Model;
}

export function openContext(options: MemoryOptions): Context {
  const env = options.env ?? process.env;
  const cwd = realPath(options.cwd ?? process.cwd());
  if (!fs.statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new UsageError(`${cwd} is not a folder.`);
  const home = path.resolve(cwd, env.MEMORYCTL_HOME || path.join(dataFolder(env), 'memoryctl'));
  let store: Store | undefined;
  return {
    get store() {
      return (store ??= openStore(home));
    },
    set store(copy) {
      store = copy;
    },
    close: () => store?.close(),
    cwd,
    workspace: workspaceOf(cwd),
    env,
    home,
    warn: options.onWarning ?? (() => {}),
    progress: options.onProgress ?? (() => {}),
  };
}

/** Makes sure that `context.store` takes writes, if only in memory. False if it cannot. */
export function allowWrites(context: Context): boolean {
  const copy = writableCopy(context.store);
  if (copy) context.store = copy;
  return copy !== null;
}

/** The place that memoryctl must write to is closed to it, as inside Codex's sandbox. */
export class ReadOnlyError extends MemoryctlError {
  override name = 'ReadOnlyError';
  constructor(folder: string) {
    super(`Cannot write to ${folder}. If this is an agent's sandbox, run the command in a terminal outside it.`);
  }
}

export function requireDurable(context: Context): void {
  if (!context.store.durable) throw new ReadOnlyError(context.home);
}

/** Checks a count or a budget that a caller gave. */
export function positive(name: string, value: number): number {
  if (Number.isSafeInteger(value) && value > 0) return value;
  throw new UsageError(`The ${name} must be a whole number above 0, not ${value}.`);
}

function dataFolder(env: Environment): string {
  if (process.platform === 'win32') return env.LOCALAPPDATA || path.join(homeOf(env), 'AppData', 'Local');
  if (process.platform === 'darwin') return path.join(homeOf(env), 'Library', 'Application Support');
  return env.XDG_DATA_HOME || path.join(homeOf(env), '.local', 'share');
}
