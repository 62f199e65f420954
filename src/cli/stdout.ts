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
  let rest = Buffer.from(text);
  try {
    while (!streaming && !isTerminal() && rest.length > 0) rest = rest.subarray(fs.writeSync(1, rest));
  } catch (error) {
    if (codeOf(error) !== 'EAGAIN') giveUp(error);
  }
  if (rest.length === 0) return;
  useStdoutStream();
  process.stdout.write(rest);
}

/** Without setting a stream up, where the descriptor is plainly a file or a pipe. */
export function isTerminal(descriptor = 1): boolean {
  return (process.platform === 'win32' || fs.fstatSync(descriptor).isCharacterDevice()) && tty.isatty(descriptor);
}

/** A reader that has seen enough, such as `head`, is no failure. */
function giveUp(error: unknown): never {
  process.exit(codeOf(error) === 'EPIPE' ? 0 : 1);
}
