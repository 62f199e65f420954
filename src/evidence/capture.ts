import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { codeOf, messageOf } from '../core/errors.js';
import { tempOf, type Environment } from '../io/files.js';

export interface Launch {
  argv: string[];
  cwd: string;
  env: Environment;
  /** Takes the output. If it returns a promise, no more is read until that settles. */
  onOutput(chunk: Buffer): Promise<void> | undefined;
  /** Where nothing can be captured faithfully, let the command write to this process's own streams. */
  mayInherit: boolean;
  /** Give it no input and a process group of its own. Signals then go to the group, which ends with the command. */
  ownGroup?: boolean;
  /** Called with a function that signals the command. */
  onStart?(kill: (signal: NodeJS.Signals) => void): void;
}

export interface Ending {
  /** As a shell gives it: 128 plus the signal's number, 127 for not found, 126 for not executable. */
  exitCode: number;
  captured: boolean;
  /** A process that the command left behind still had the output open. */
  outlived?: boolean;
}

/** A process that the command left behind may hold the pipe for ever: it is awaited while it writes, up to a limit. */
const SILENCE_MS = 250;
const GRACE_MS = 2000;

/**
 * Runs a command with both its streams in one FIFO, which keeps their order. Node's own pipes are sockets: writing to
 * `/dev/stderr` fails on them, and in Codex's sandbox they stay empty. They serve only where there are no FIFOs.
 */
export async function capture(launch: Launch): Promise<Ending> {
  const [program = '', ...args] = launch.argv;
  const fifo = openFifo(launch.env);
  const inherit = !fifo && launch.mayInherit && process.platform !== 'win32';
  const target = fifo?.writer ?? (inherit ? 'inherit' : 'pipe');
  let child: ChildProcess;
  try {
    const { cwd, env, ownGroup: detached } = launch;
    child = spawn(program, args, { cwd, env, detached, stdio: [detached ? 'ignore' : 'inherit', target, target] });
    await once(child, 'spawn');
  } catch (error) {
    if (fifo) fs.closeSync(fifo.reader);
    const missing = codeOf(error) === 'ENOENT' || program === '';
    await launch.onOutput(
      Buffer.from(`${program}: ${missing ? 'command not found' : `cannot be run (${messageOf(error)})`}\n`),
    );
    return { exitCode: missing ? 127 : 126, captured: true };
  } finally {
    if (fifo) fs.closeSync(fifo.writer);
  }
  launch.onStart?.((signal) => (launch.ownGroup ? signalGroup(child, signal) : child.kill(signal)));
  const streams = fifo
    ? [new net.Socket({ fd: fifo.reader, readable: true, writable: false })]
    : [child.stdout, child.stderr].filter((each) => each !== null);
  const ended = Promise.all(streams.map((stream) => pump(stream, launch)));
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  if (launch.ownGroup) signalGroup(child, 'SIGKILL');
  const held = await isStillHeld(ended, streams);
  if (held && fifo) leaveReader(fifo.reader);
  for (const stream of streams) stream.destroy();
  return { exitCode: code ?? 128 + os.constants.signals[signal], captured: !inherit, outlived: held || undefined };
}

function signalGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (pid) process.kill(-pid, signal);
  } catch {
    // The group has ended.
  }
}

async function isStillHeld(ended: Promise<unknown>, streams: Readable[]): Promise<boolean> {
  let [wrote, waiting] = [true, false];
  for (const stream of streams) stream.on('data', () => (wrote = true));
  for (const deadline = Date.now() + GRACE_MS; (wrote && Date.now() < deadline) || waiting;) {
    // A stream that waits for its reader is not silent, and may still hold the command's own last lines.
    waiting = streams.some((stream) => stream.isPaused()) && Date.now() < deadline + 30 * GRACE_MS;
    wrote = false;
    // The extra turn lets what is already in the pipe be read, however late the timer fired.
    const silence = setTimeout(SILENCE_MS, true, { ref: false }).then((held) => setImmediate(held));
    if (!(await Promise.race([ended.then(() => false), silence]))) return false;
  }
  return true;
}

function pump(stream: Readable, launch: Launch): Promise<unknown> {
  stream.on('data', (chunk: Buffer) => {
    const busy = launch.onOutput(chunk);
    if (!busy) return;
    stream.pause();
    void busy.then(() => stream.resume());
  });
  return new Promise((resolve) => stream.once('end', resolve).once('error', resolve));
}

function openFifo(env: Environment): { reader: number; writer: number } | undefined {
  let folder: string | undefined;
  try {
    folder = fs.mkdtempSync(path.join(tempOf(env), 'memoryctl-'));
    const file = path.join(folder, 'output');
    spawnSync('mkfifo', [file], { stdio: 'ignore', env: { PATH: `/usr/bin:/bin:${env.PATH}` } });
    const reader = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    return { reader, writer: fs.openSync(file, fs.constants.O_WRONLY) };
  } catch {
    return undefined;
  } finally {
    if (folder) fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** A server that the command started would die of SIGPIPE at its next line, so something must go on reading. */
function leaveReader(reader: number): void {
  spawn('cat', { stdio: [reader, 'ignore', 'ignore'], detached: true })
    .on('error', () => {})
    .unref();
}
