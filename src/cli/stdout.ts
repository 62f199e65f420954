import fs from 'node:fs';
import tty from 'node:tty';
import { errorCode } from '../core/errors.js';

let streaming = false;

/** Call before anything writes to `process.stdout`. Setting that stream up takes a tenth of a search's time. */
export function useStdoutStream(): void {
  if (!streaming) process.stdout.on('error', exitOnWriteError);
  streaming = true;
}

export function print(text: string): void {
  const rest = writeDirectly(1, text, exitOnWriteError);
  if (rest.length === 0) return;
  useStdoutStream();
  process.stdout.write(rest);
}

export function printError(text: string): void {
  const rest = writeDirectly(2, text, () => {});
  if (rest.length === 0) return;
  useStdoutStream(); // from here on both go through their streams, which keep the order
  process.stderr.write(rest);
}

/** Writes to a file or pipe without a stream. Returns the bytes that the stream must still write. */
function writeDirectly(descriptor: number, text: string, onError: (error: unknown) => void): Buffer {
  let rest = Buffer.from(text);
  try {
    while (!streaming && !isTerminal(descriptor) && rest.length > 0)
      rest = rest.subarray(fs.writeSync(descriptor, rest));
  } catch (error) {
    if (errorCode(error) === 'EAGAIN') return rest;
    onError(error);
    return Buffer.alloc(0);
  }
  return rest;
}

/** Like `isTTY`, but does not set up the stream. */
export function isTerminal(descriptor = 1): boolean {
  return (process.platform === 'win32' || fs.fstatSync(descriptor).isCharacterDevice()) && tty.isatty(descriptor);
}

/** A reader that closes the pipe early, such as `head`, is not a failure. */
function exitOnWriteError(error: unknown): never {
  process.exit(errorCode(error) === 'EPIPE' ? 0 : 1);
}
