import type { ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import { errorCode, MemoryctlError, UsageError } from '../core/errors.js';
import type { Environment } from '../core/options.js';
import { realPath } from '../io/files.js';
import { makeWritable, openStore } from '../store/open.js';
import type { Store } from '../store/store.js';
import { findWorkspace } from '../workspace/locate.js';
import { storeFolder } from './store-folder.js';

/** The store, folders and callbacks that every command uses. */
export interface Context {
  /** @internal Opened at first use, so that a store which cannot be opened does not keep `run` from running. */
  readonly store: Store;
  close(): void;
  /** Opens the store's file again, after it was replaced. `store` stays the same object. */
  reopen(): void;
  cwd: string;
  workspace: string;
  env: Environment;
  /** The store's folder. */
  home: string;
  warn(message: string): void;
  progress(progress: Progress): void;
  /** Set by a caller that has already imported what is new, so that the command does not do so again. */
  readonly synced?: boolean;
  /** @internal Called with each background process, so that a server can end it on exit. */
  adopt?(child: ChildProcess): void;
}

export interface MemoryOptions {
  /** The folder to act from, which decides the workspace. Default: the current one. */
  cwd?: string;
  /** Where `MEMORYCTL_HOME`, `CODEX_HOME` and the other variables are read. Default: `process.env`. */
  env?: Environment;
  onWarning?: (message: string) => void;
  onProgress?: (progress: Progress) => void;
}

/** `done` and `total` count files for an import, bytes for a download and otherwise records or originals. */
export interface Progress {
  task: 'import' | 'download' | 'embed' | 'check' | 'index';
  done: number;
  total: number;
}

/** memoryctl may not write to a folder that it needs, as inside Codex's sandbox. */
export class ReadOnlyError extends MemoryctlError {
  override name = 'ReadOnlyError';
  constructor(folder: string) {
    super(`Cannot write to ${folder}. If this is an agent's sandbox, run the command in a terminal outside it.`);
  }
}

/** A `ReadOnlyError` if the system refused a write to `folder`; any other error unchanged. */
export function explainWriteError(error: unknown, folder: string): unknown {
  return ['EROFS', 'EACCES', 'EPERM'].includes(errorCode(error)) ? new ReadOnlyError(folder) : error;
}

export function openContext(options: MemoryOptions): Context {
  const env = options.env ?? process.env;
  const cwd = realPath(options.cwd ?? process.cwd());
  if (!fs.statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new UsageError(`${cwd} is not a folder.`);
  const home = storeFolder(cwd, env);
  let store: Store | undefined;
  return {
    get store() {
      store ??= openStore(home);
      return store;
    },
    close: () => store?.close(),
    reopen() {
      store?.close();
      if (store) store.switchTo(openStore(home));
      else store = openStore(home);
    },
    cwd,
    workspace: findWorkspace(cwd),
    env,
    home,
    warn: options.onWarning ?? (() => {}),
    progress: options.onProgress ?? (() => {}),
  };
}

/** Makes sure that `context.store` takes writes, if only in memory. False if it cannot. */
export function allowWrites(context: Context): boolean {
  return makeWritable(context.store);
}

export function requireDurable(context: Context): void {
  if (!context.store.durable) throw new ReadOnlyError(context.home);
}
