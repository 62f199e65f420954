import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { createInterface } from 'node:readline';
import { spawn } from 'cross-spawn';
import { errorCode, errorMessage } from '../../core/errors.js';
import { isObject, obj, str, tryParse, type Json } from '../../core/json.js';
import type { Environment } from '../../core/options.js';
import { oneLine } from '../../core/tokens.js';
import { sendSignal } from '../../io/processes.js';

/** Codex could not be started, exited, or rejected a request. */
export class CodexFailure extends Error {}

/** The `thread_source` of memoryctl's temporary threads, which imports skip. */
export const TRANSIENT_SOURCE = 'memoryctl_transient';
const EXIT_GRACE_MS = 3000;
const MAX_STDERR_CHARACTERS = 2000;

interface Waiter {
  matches(message: Json): boolean;
  resolve(message: Json): void;
  reject(error: unknown): void;
}

/** A client of `codex app-server`, which speaks JSON-RPC with one message per line. */
export class AppServer {
  onNotice: (method: string, params: Json) => void = () => {};
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #waiters = new Set<Waiter>();
  readonly #ended: Promise<void>;
  #failure: CodexFailure | undefined;
  #stderr = '';
  #lastId = 0;

  /**
   * Starts it in its own process group, so that Ctrl-C cannot kill it before its thread is deleted. It exits when stdin
   * closes.
   */
  constructor(env: Environment, cwd: string) {
    const program = env.CODEX_BIN || 'codex';
    const child = spawn(program, ['app-server'], {
      cwd,
      env,
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
    this.#child = child;
    child.stdin.on('error', () => {}); // the exit handler reports the cause
    child.stderr.on('data', (chunk) => {
      this.#stderr = (this.#stderr + String(chunk)).slice(-MAX_STDERR_CHARACTERS);
    });
    createInterface({ input: child.stdout }).on('line', (line) => this.#receive(tryParse(line)));
    this.#ended = new Promise((resolve) => {
      const end = (what: string): void => {
        this.#failure ??= new CodexFailure(what);
        for (const waiter of this.#waiters) waiter.reject(this.#failure);
        resolve();
      };
      child.on('error', (error) =>
        end(
          errorCode(error) === 'ENOENT'
            ? `Codex was not found (${env.CODEX_BIN ? `CODEX_BIN is ${program}` : 'no codex on the PATH'}). Install it, or set CODEX_BIN.`
            : `Codex could not be started: ${errorMessage(error)}.`,
        ),
      );
      // Not `close`, since a child of its own can keep the pipes open.
      child.on('exit', (code, signal) =>
        setTimeout(() => {
          const said = oneLine(this.#stderr.trim().split('\n').slice(-3).join(' '), 400);
          end(`Codex ended early (${signal ?? `exit ${code}`})${said ? `: ${said}` : '.'}`);
        }, 20),
      );
    });
  }

  async initialize(version: string, signal: AbortSignal): Promise<void> {
    const params = { clientInfo: { name: 'memoryctl', version } };
    await this.request('initialize', params, signal);
    this.#send({ method: 'initialized' });
  }

  async request(method: string, params: Json, signal: AbortSignal): Promise<Json> {
    signal.throwIfAborted();
    const id = ++this.#lastId;
    const reply = this.next((message) => message.id === id && !('method' in message), signal);
    this.#send({ id, method, params });
    const { result, error } = await reply;
    if (error)
      throw new CodexFailure(`Codex refused ${method}: ${oneLine(str(obj(error).message) ?? 'no reason given', 400)}`);
    return obj(result);
  }

  next(matches: (message: Json) => boolean, signal: AbortSignal): Promise<Json> {
    let waiter: Waiter;
    const abort = (): void => waiter.reject(signal.reason);
    return new Promise<Json>((resolve, reject) => {
      waiter = { matches, resolve, reject };
      this.#waiters.add(waiter);
      if (this.#failure) reject(this.#failure);
      if (signal.aborted) abort();
      signal.addEventListener('abort', abort);
    }).finally(() => {
      this.#waiters.delete(waiter);
      signal.removeEventListener('abort', abort);
    });
  }

  /** Closes its stdin, then kills its process group after it exits or a grace period passes. */
  async stop(): Promise<void> {
    const child = this.#child;
    const kill = (): void => {
      if (child.pid !== undefined) sendSignal(-child.pid, 'SIGKILL');
    };
    child.stdin.end();
    const timer = setTimeout(kill, EXIT_GRACE_MS);
    await this.#ended;
    clearTimeout(timer);
    if (process.platform !== 'win32') kill();
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
  }

  #receive(message: unknown): void {
    if (!isObject(message)) return;
    const method = str(message.method);
    // Deny every request from Codex, such as one for approval.
    if (method && 'id' in message)
      return this.#send({ id: message.id, error: { code: -32601, message: 'Not allowed here.' } });
    if (method) this.onNotice(method, obj(message.params));
    for (const waiter of this.#waiters) if (waiter.matches(message)) waiter.resolve(message);
  }

  #send(message: Json): void {
    this.#child.stdin.write(`${JSON.stringify(message)}\n`);
  }
}
