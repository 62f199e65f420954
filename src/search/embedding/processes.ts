/** Starts the child processes that embed records. */
import { spawn, type ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import type { Context } from '../../context/context.js';
import { findOwnScript } from '../../io/program-path.js';
import { modelsFolder } from './store-model.js';

const MAX_PROCESSES = 4;
/** Starting a process is not worthwhile for fewer records than this. */
const RECORDS_PER_PROCESS = 100;

export function startBackground(context: Context): void {
  const child = start(context, ['--background'], true);
  child.unref();
  lowerPriority(child);
  context.adopt?.(child);
}

/**
 * Starts a worker process for each shard but the first, which the caller embeds. Processes are used because the model's
 * own threads wait for each other at every step, so that two are slower than one on a busy machine.
 */
export function startWorkers(
  context: Context,
  pending: number,
): { parts: number; ended: Promise<unknown>; stop: () => void } {
  const worthwhile = Math.max(1, Math.floor(pending / RECORDS_PER_PROCESS));
  const parts = Math.min(MAX_PROCESSES, os.availableParallelism(), worthwhile);
  const workers = Array.from({ length: parts - 1 }, (_, at) =>
    start(context, ['--share', `${at + 1}/${parts}`], false),
  );
  const ends = workers.map((child) => new Promise((resolve) => child.once('exit', resolve).once('error', resolve)));
  return { parts, ended: Promise.all(ends), stop: () => workers.forEach((child) => child.kill()) };
}

/** On Linux, priority is per thread and inherited, so it is set before Node starts its other threads. */
function lowerPriority({ pid }: ChildProcess): void {
  try {
    if (!pid) return;
    os.setPriority(pid, os.constants.priority.PRIORITY_LOW);
    // With autogrouping, priority only applies within a session, and a detached child has its own session.
    if (process.platform === 'linux') fs.writeFileSync(`/proc/${pid}/autogroup`, '19', { flag: 'r+' });
  } catch {
    // The child has ended or the kernel has no autogroups. The child lowers its own priority too.
  }
}

function start(context: Context, args: string[], detached: boolean): ChildProcess {
  const env = { ...context.env, MEMORYCTL_HOME: context.home, MEMORYCTL_MODELS: modelsFolder(context) };
  const cli = findOwnScript();
  const options = { cwd: context.home, env, detached, stdio: 'ignore', windowsHide: true } as const;
  // If it does not start, the caller or the next search does the work instead.
  return spawn(process.execPath, [cli, 'embed', ...args], options).on('error', () => {});
}
