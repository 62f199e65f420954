import { AsyncLocalStorage } from 'node:async_hooks';
import type { ChildProcess } from 'node:child_process';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { openContext, type Context } from '../context/context.js';
import { changedSession } from '../context/current-session.js';
import { errorMessage } from '../core/errors.js';
import { obj, str } from '../core/json.js';
import type { Environment } from '../core/options.js';
import { RUNTIMES } from '../hosts/runtimes.js';
import { realPath, tryLstat } from '../io/files.js';
import { withSafePath } from '../runs/sandbox/confine.js';
import { storeFile } from '../store/open.js';
import { cleanText } from './render.js';

/** What the SDK tells a tool about its call. */
export interface Call {
  signal: AbortSignal;
  _meta?: unknown;
}

export interface Reply {
  text: string;
  isError: boolean;
}

const MAX_WARNINGS = 5;
const CLOSE_TIMEOUT_MS = 3000;

/** One context for the life of the server, so that the model stays loaded. Each call has its own caller and warnings. */
export class Session {
  readonly context: Context;
  /** For the commands of a tool that has already imported what is new. */
  readonly syncedContext: Context;
  readonly #current = new AsyncLocalStorage<{ env: Environment; warnings: Set<string> }>();
  readonly #closing = new AbortController();
  readonly #running = new Set<Promise<unknown>>();
  readonly #children = new Set<ChildProcess>();
  readonly #env: Environment;
  #storeInode: number | undefined;

  constructor(cwd: string, executes: boolean) {
    this.context = openContext({ cwd, onWarning: (message) => this.#current.getStore()?.warnings.add(message) });
    this.#env = executes ? withSafePath(this.context.env, this.context.cwd) : this.context.env;
    Object.defineProperty(this.context, 'env', { get: () => this.#current.getStore()?.env ?? this.#env });
    this.context.adopt = (child) => this.#children.add(child.once('exit', () => this.#children.delete(child)));
    this.syncedContext = Object.create(this.context, { synced: { value: true } }) as Context;
  }

  /** Runs one tool call. Any error becomes a tool error, so the server keeps running. */
  async answer(
    call: Call,
    work: (signal: AbortSignal) => string | Reply | Promise<string | Reply>,
  ): Promise<CallToolResult> {
    const env = { ...this.#env, ...this.#callerVariables(call) };
    const warnings = new Set<string>();
    const signal = AbortSignal.any([call.signal, this.#closing.signal]);
    const running = this.#current
      .run({ env, warnings }, async () => {
        this.#reopenIfReplaced();
        return work(signal);
      })
      .catch((error: unknown) => ({ text: cleanText(errorMessage(error)), isError: true }));
    this.#running.add(running);
    const reply = await running;
    this.#running.delete(running);
    this.#storeInode ??= this.#inodeNow();
    const { text, isError } = typeof reply === 'string' ? { text: reply, isError: false } : reply;
    const notes = [...warnings].slice(0, MAX_WARNINGS).map(cleanText);
    return { content: [{ type: 'text', text: [text, ...notes].join('\n') }], ...(isError && { isError }) };
  }

  /** Ends every process that a call started, and lets the calls save what they have. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.race([Promise.all(this.#running), new Promise((resolve) => setTimeout(resolve, CLOSE_TIMEOUT_MS))]);
    for (const child of this.#children) child.kill('SIGKILL');
  }

  /** Reopens a store that was deleted or replaced, since writes to the old file would be lost. */
  #reopenIfReplaced(): void {
    if (this.#storeInode === undefined) return;
    if (this.#storeInode === this.#inodeNow() || this.#running.size > 0) return this.context.store.requireKnownFormat();
    this.context.reopen();
    this.#storeInode = this.#inodeNow();
  }

  #inodeNow(): number | undefined {
    return tryLstat(realPath(storeFile(this.context.home)))?.ino;
  }

  /** The variables that name the calling thread. Some hosts set none for a server, and name the thread in each call. */
  #callerVariables({ _meta }: Call): Environment {
    const env: Record<string, string | undefined> = {};
    const caller = RUNTIMES.find(({ mcpThreadKey }) => mcpThreadKey && str(obj(_meta)[mcpThreadKey]));
    const noted = caller ? undefined : changedSession(this.context.home);
    for (const { name, threadVariable, hooks } of RUNTIMES)
      if (hooks?.pidVariable && (caller ?? noted)) env[threadVariable] = noted?.host === name ? noted.id : undefined;
    if (caller?.mcpThreadKey) env[caller.threadVariable] = str(obj(_meta)[caller.mcpThreadKey]);
    return env;
  }
}
