/**
 * SQLite's WAL is shared through memory, so two machines that open one store over a network would corrupt it. One
 * machine alone is safe. The store's folder names the machine that uses it, and on a network any other is refused.
 */
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { errorCode, MemoryctlError } from '../core/errors.js';
import { writeVerified } from '../io/files.js';
import { findNetworkFileSystem } from '../io/mounts.js';

export function claimForMachine(home: string): void {
  const file = path.join(home, 'machine');
  const name = os.hostname();
  const owner = readOrCreate(file, name);
  if (owner === name) return;
  const network = findNetworkFileSystem(home);
  // On a local disk, the machine was renamed or the folder was copied here.
  if (!network || owner === '') return writeVerified(file, name);
  throw new MemoryctlError(
    `The store ${home} is on a network file system (${network}) and is used by the machine "${owner}". Two machines would corrupt it. Set MEMORYCTL_HOME to a folder on a local disk; or, if no memoryctl runs on that machine any more, delete ${file}.`,
  );
}

function readOrCreate(file: string, name: string): string {
  try {
    if (!fs.existsSync(file)) fs.writeFileSync(file, name, { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  }
  return fs.readFileSync(file, 'utf8').trim();
}
