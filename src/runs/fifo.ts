import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { errorCode } from '../core/errors.js';
import type { Environment } from '../core/options.js';
import { tempFolder } from '../io/files.js';

const READ_BYTES = 1 << 16;

/** Opens both ends of a new FIFO, and unlinks it. Undefined if none can be made. */
export function openFifo(env: Environment): { reader: number; writer: number } | undefined {
  if (process.platform === 'win32') return undefined;
  let folder: string | undefined;
  try {
    folder = fs.mkdtempSync(path.join(tempFolder(env), 'memoryctl-'));
    const file = path.join(folder, 'output');
    spawnSync('mkfifo', [file], { stdio: 'ignore', env: { PATH: `/usr/bin:/bin:${env.PATH}` } });
    const reader = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    const writer = fs.openSync(file, fs.constants.O_WRONLY);
    // These two are quicker than loading Node's recursive removal.
    fs.unlinkSync(file);
    fs.rmdirSync(folder);
    return { reader, writer };
  } catch {
    if (folder) fs.rmSync(folder, { recursive: true, force: true });
    return undefined;
  }
}

/** What the FIFO holds now: bytes, `end` once its last writer has closed it, or `empty` while one has it open. */
export function readFifo(reader: number): Buffer | 'end' | 'empty' {
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  try {
    const length = fs.readSync(reader, buffer);
    return length === 0 ? 'end' : buffer.subarray(0, length);
  } catch (error) {
    if (errorCode(error) === 'EAGAIN') return 'empty';
    throw error;
  }
}

/** A server that the command started would die of SIGPIPE at its next line, so something must go on reading. */
export function drainInBackground(reader: number): void {
  spawn('cat', { stdio: [reader, 'ignore', 'ignore'], detached: true })
    .on('error', () => {})
    .unref();
}
