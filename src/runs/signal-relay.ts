import { spawn, type ChildProcessByStdio } from 'node:child_process';
import type { Writable } from 'node:stream';
import type { Started } from './launch.js';

const RELAYED: NodeJS.Signals[] = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2', 'SIGALRM'];
/** `timeout` signals its child and then the whole group. Signals this close together count as one. */
const SETTLE_MS = 20;
/**
 * Reads the command's process id and then waits for a second line. If its input ends first, memoryctl was killed.
 * Without the trap, bash would ignore SIGQUIT and dash would dump core.
 */
const WITNESS_SCRIPT = 'trap "exit 1" QUIT; read pid && { read done || kill -KILL "$pid"; }; exit 0';

interface Witness {
  child: ChildProcessByStdio<Writable, null, null>;
  /** Settles when it has ended: true if a signal ended it. */
  signalled: Promise<boolean>;
}

/**
 * Makes a signal to this process reach the command exactly once.
 *
 * The command shares this process's group, so it has already got a signal that was sent to the group, as Ctrl-C is.
 * Node does not tell how a signal was addressed, so an idle shell (the witness) runs in the same group: a signal to the
 * group ends it, and one to this process alone does not. It also kills the command if this process is killed.
 *
 * The handlers stay after the command has ended, so that a late signal does not interrupt the saving of its output.
 */
export class SignalRelay {
  readonly #pending = new Set<NodeJS.Signals>();
  #witness?: Witness;
  #command?: Started;

  /** Create the relay before the command starts. */
  constructor() {
    if (process.platform === 'win32') {
      // The console sends these to every process on it, and Windows ends the command when this process ends.
      for (const signal of ['SIGINT', 'SIGBREAK']) process.on(signal, () => {});
      return;
    }
    for (const signal of RELAYED) process.on(signal, () => this.#receive(signal));
    this.#witness = startWitness();
  }

  attach(command: Started): void {
    this.#command = command;
    this.#witness?.child.stdin.write(`${command.pid}\n`);
  }

  close(): void {
    this.#witness?.child.kill('SIGKILL');
    this.#witness = undefined;
  }

  #receive(signal: NodeJS.Signals): void {
    if (this.#pending.size === 0) setTimeout(() => void this.#relay(), SETTLE_MS);
    this.#pending.add(signal);
  }

  async #relay(): Promise<void> {
    const [witness, command] = [this.#witness, this.#command];
    if (!witness) return;
    if (!command) return void setTimeout(() => void this.#relay(), SETTLE_MS);
    const signals = [...this.#pending];
    this.#pending.clear();
    this.#witness = startWitness();
    this.attach(command);
    // A pending signal ends it before it can read this line, however busy the machine is.
    witness.child.stdin.write('\n');
    if (!(await witness.signalled)) for (const signal of signals) command.kill(signal);
  }
}

function startWitness(): Witness {
  const child = spawn('/bin/sh', ['-c', WITNESS_SCRIPT], { env: {}, stdio: ['pipe', 'ignore', 'ignore'] });
  child.stdin.on('error', () => {});
  child.unref();
  const signalled = new Promise<boolean>((resolve) => {
    child.once('exit', (code) => resolve(code !== 0)).once('error', () => resolve(false));
  });
  return { child, signalled };
}
