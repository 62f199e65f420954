import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import { expect } from 'vitest';
import { addFunctions } from '../../src/store/functions.js';
import { textOf } from './home.js';

/** The fault tests and the fuzzers try other cases with another TEST_SEED, and more of them with more TEST_ROUNDS. */
export const SEED = Number(process.env.TEST_SEED ?? 1);
export const ROUNDS = Number(process.env.TEST_ROUNDS ?? 5);

export const storeFile = (home) => path.join(home.env.MEMORYCTL_HOME, 'memory.db');

/** All that a user can see of a store. */
export async function visible({ memory }) {
  const threads = (await memory.threads({ all: true, subagents: true })).sort((a, b) => a.id.localeCompare(b.id));
  const read = async (entry) => ({ ...entry, original: textOf(await memory.recover(entry.ref)) });
  return Promise.all(
    threads.map(async (thread) => ({
      thread,
      log: await Promise.all((await memory.log({ thread: thread.id })).map(read)),
    })),
  );
}

/** Works on the database behind memoryctl's back. */
export function withDatabase(file, work) {
  const db = addFunctions(new Database(file)).unsafeMode(true);
  try {
    return work(db);
  } finally {
    db.close();
  }
}

/** The files of the store's folder that hold the text. */
export function filesHolding(home, text) {
  // Read by another process: closing a database's file would drop this process's locks on it.
  const { stdout, status } = spawnSync('grep', ['-rliF', '--', text, home.env.MEMORYCTL_HOME], { encoding: 'utf8' });
  expect([0, 1]).toContain(status);
  return stdout.split('\n').filter(Boolean);
}

export async function expectSound({ memory }) {
  expect((await memory.doctor()).problems).toEqual([]);
}

/** Overwrites part of a file in place. */
export function overwrite(file, offset, bytes) {
  const descriptor = fs.openSync(file, 'r+');
  fs.writeSync(descriptor, bytes, 0, bytes.length, offset);
  fs.closeSync(descriptor);
}

/** Numbers from 0 up to 1 that depend only on SEED and the name. */
export function seeded(name) {
  let count = 0;
  return () => createHash('sha256').update(`${SEED} ${name} ${count++}`).digest().readUInt32LE() / 2 ** 32;
}

/** Text that does not compress, the same for the same seed. */
export const noise = (seed, bytes) =>
  createHash('shake256', { outputLength: Math.ceil(bytes / 2) })
    .update(String(seed))
    .digest('hex')
    .replace(/.{70}/g, '$&\n');
