/** The other processes that embed for a store. */
import { spawn, type ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import type { Context } from '../../context/context.js';
import { modelsFolder } from './store-model.js';

const MOST_PROCESSES = 4;
/** Fewer records than this do not repay a process's start. */
const RECORDS_PER_PROCESS = 100;

export function startBackground(context: Context): void {
  const child = start(context, ['--background'], true);
  child.unref();
  lowerPriority(child);
  context.adopt?.(child);
}

/**
 * Starts a process for each part of the work but the first, which is the caller's. The model's own threads wait for
 * each other at every step, so on a busy machine two of them are slower than one; processes are not.
 */
export function startPartners(
  context: Context,
  pending: number,
): { parts: number; ended: Promise<unknown>; stop: () => void } {
  const parts = Math.max(
    1,
    Math.min(MOST_PROCESSES, os.availableParallelism(), Math.floor(pending / RECORDS_PER_PROCESS)),
  );
  const partners = Array.from({ length: parts - 1 }, (_, at) =>
    start(context, ['--share', `${at + 1}/${parts}`], false),
  );
  const ends = partners.map((child) => new Promise((resolve) => child.once('exit', resolve).once('error', resolve)));
  return { parts, ended: Promise.all(ends), stop: () => partners.forEach((child) => child.kill()) };
}

/** On Linux a priority is one thread's, and is handed down. Set now, it also reaches those that Node is about to start. */
function lowerPriority({ pid }: ChildProcess): void {
  try {
    if (!pid) return;
    os.setPriority(pid, os.constants.priority.PRIORITY_LOW);
    // Where Linux shares the CPU between sessions first, a priority counts only within one, and this is a new one.
    if (process.platform === 'linux') fs.writeFileSync(`/proc/${pid}/autogroup`, '19', { flag: 'r+' });
  } catch {
    // It has ended already, or will lower its own, or the kernel has no such groups.
  }
}

function start(context: Context, args: string[], detached: boolean): ChildProcess {
  const env = { ...context.env, MEMORYCTL_HOME: context.home, MEMORYCTL_MODELS: modelsFolder(context) };
  const cli = createRequire(import.meta.url).resolve('#cli');
  const options = { cwd: context.home, env, detached, stdio: 'ignore', windowsHide: true } as const;
  // If it does not start, the caller or the next search does the work instead.
  return spawn(process.execPath, [cli, 'embed', ...args], options).on('error', () => {});
}
