import fs from 'node:fs';
import tty from 'node:tty';
import { codeOf } from '../core/errors.js';

let streaming = false;

/** Call before anything writes to `process.stdout`. Setting that stream up takes a tenth of a search's time. */
export function useStdoutStream(): void {
  if (!streaming) process.stdout.on('error', giveUp);
  streaming = true;
}

export function print(text: string): void {
  const rest = writeDirectly(1, text, giveUp);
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

/** Gives what is left for the stream to write. */
function writeDirectly(descriptor: number, text: string, onError: (error: unknown) => void): Buffer {
  let rest = Buffer.from(text);
  try {
    while (!streaming && !isTerminal(descriptor) && rest.length > 0)
      rest = rest.subarray(fs.writeSync(descriptor, rest));
  } catch (error) {
    if (codeOf(error) === 'EAGAIN') return rest;
    onError(error);
    return Buffer.alloc(0);
  }
  return rest;
}

/** Without setting a stream up, where the descriptor is plainly a file or a pipe. */
export function isTerminal(descriptor = 1): boolean {
  return (process.platform === 'win32' || fs.fstatSync(descriptor).isCharacterDevice()) && tty.isatty(descriptor);
}

/** A reader that has seen enough, such as `head`, is no failure. */
function giveUp(error: unknown): never {
  process.exit(codeOf(error) === 'EPIPE' ? 0 : 1);
}
