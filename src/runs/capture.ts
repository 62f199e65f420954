import fs from 'node:fs';
import net from 'node:net';
import type { Readable } from 'node:stream';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { errorCode, errorMessage } from '../core/errors.js';
import { drainInBackground, openFifo, readFifo } from './fifo.js';
import { startProgram, type Program } from './launch.js';
import { SignalRelay } from './signal-relay.js';

export interface Launch extends Program {
  /** Takes the output. If it returns a promise, no more is read until that settles. */
  onOutput: (chunk: Buffer) => Promise<void> | undefined;
  /** Forward the signals that this process receives to the command. */
  relaySignals?: boolean;
  /** Called with a function that signals the command. */
  onStart?(kill: (signal: NodeJS.Signals) => void): void;
}

export interface ExitStatus {
  /** As a shell gives it: 128 plus the signal's number, 127 for not found, 126 for not executable. */
  exitCode: number;
  /** A process that the command left behind still had the output open. */
  outlived?: boolean;
}

/** A background process may keep the pipe open for ever. It is awaited only while it writes, up to a limit. */
const SILENCE_MS = 250;
const GRACE_MS = 2000;
const POLL_MS = 10;

/**
 * Runs a command with both its streams in one FIFO, which keeps their order. Node's own pipes are sockets: writing to
 * `/dev/stderr` fails on them, and in Codex's sandbox they stay empty. Without a FIFO, see `startProgram`.
 */
export async function capture(launch: Launch): Promise<ExitStatus> {
  const fifo = openFifo(launch.env);
  const relay = launch.relaySignals ? new SignalRelay() : undefined;
  let socket: net.Socket | undefined;
  let streams: Readable[] = [];
  let ended: Promise<unknown>;
  let exitCode: number;
  try {
    const command = await startProgram(launch, fifo?.writer ?? 'pipe').finally(() => {
      if (fifo) fs.closeSync(fifo.writer);
    });
    relay?.attach(command);
    launch.onStart?.(command.kill);
    socket = fifo && new net.Socket({ fd: fifo.reader, readable: true, writable: false });
    streams = socket ? [socket] : command.streams;
    ended = Promise.all(streams.map((stream) => pump(stream, launch)));
    // On Windows, only its exit shows that cmd.exe did not find the program.
    exitCode = await command.exitCode;
  } catch (error) {
    if (fifo && !socket) fs.closeSync(fifo.reader);
    for (const stream of streams) stream.destroy();
    return await reportNotStarted(launch, error);
  } finally {
    relay?.close();
  }
  if (fifo && socket) ended = Promise.race([ended, pollForEnd(socket, fifo.reader)]);
  const held = await isStillOpen(ended, streams);
  if (held && fifo) drainInBackground(fifo.reader);
  for (const stream of streams) stream.destroy();
  return { exitCode, outlived: held || undefined };
}

async function reportNotStarted({ argv: [program = ''], onOutput }: Launch, error: unknown): Promise<ExitStatus> {
  const missing = errorCode(error) === 'ENOENT' || program === '';
  const reason = missing ? 'command not found' : `cannot be run (${errorMessage(error)})`;
  await onOutput(Buffer.from(`${program}: ${reason}\n`));
  return { exitCode: missing ? 127 : 126 };
}

/** On macOS, kqueue never reports that a FIFO's last writer has closed it. Only a read shows that. */
async function pollForEnd(socket: net.Socket, reader: number): Promise<void> {
  while (!socket.destroyed) {
    const read = socket.isPaused() || socket.readableLength > 0 ? 'empty' : readFifo(reader);
    if (read === 'end') return;
    if (read === 'empty') await setTimeout(POLL_MS);
    else await setImmediate(socket.push(read));
  }
}

async function isStillOpen(ended: Promise<unknown>, streams: Readable[]): Promise<boolean> {
  let [wrote, waiting] = [true, false];
  const noteWrite = (): void => {
    wrote = true;
  };
  for (const stream of streams) stream.on('data', noteWrite);
  for (const deadline = Date.now() + GRACE_MS; (wrote && Date.now() < deadline) || waiting;) {
    // A paused stream is not silent: it may still hold the command's last lines.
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
