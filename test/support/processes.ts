import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';

/**
 * Kills the processes that run in a test's folder, and waits until they are gone. A background import or embedding is
 * detached from the command that started it, and would go on writing while the folder is removed. Needs Linux's /proc.
 */
export async function killProcessesIn(folder) {
  if (process.platform !== 'linux') return;
  for (;;) {
    const pids = fs.readdirSync('/proc').map(Number);
    const killed = pids.filter((pid) => pid && pid !== process.pid && killIfIn(folder, pid));
    if (killed.length === 0) return;
    await setTimeout(20);
  }
}

function killIfIn(folder, pid) {
  try {
    return `${fs.readlinkSync(`/proc/${pid}/cwd`)}/`.startsWith(`${folder}/`) && process.kill(pid, 'SIGKILL');
  } catch {
    // The process has ended, or is another user's.
    return false;
  }
}
