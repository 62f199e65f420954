import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { createInterface } from 'node:readline';
import { spawn } from 'cross-spawn';
import { errorCode, errorMessage } from '../../core/errors.js';
import { tryParse, type Json } from '../../core/json.js';
import type { Environment } from '../../core/options.js';
import { oneLine } from '../../core/tokens.js';
import { sendSignal } from '../../io/processes.js';
import { RpcClient } from './rpc.js';

/** The `thread_source` of memoryctl's temporary threads, which imports skip. */
export const TRANSIENT_SOURCE = 'memoryctl_transient';
const EXIT_GRACE_MS = 3000;
const MAX_STDERR_CHARACTERS = 2000;

/** A `codex app-server` of memoryctl's own, which takes one message per line. Every request that it makes is denied. */
export class AppServer extends RpcClient {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #ended: Promise<void>;
  #stderr = '';

  /**
   * Starts it in its own process group, so that Ctrl-C cannot kill it before its thread is deleted. It exits when stdin
   * closes.
   */
  constructor(env: Environment, cwd: string) {
    super();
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
    createInterface({ input: child.stdout }).on('line', (line) => this.receive(tryParse(line)));
    this.#ended = new Promise((resolve) => {
      const end = (what: string): void => {
        this.fail(what);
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

  protected send(message: Json): void {
    this.#child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  protected onRequest(id: unknown): void {
    this.send({ id, error: { code: -32601, message: 'Not allowed here.' } });
  }
}
