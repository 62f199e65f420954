import { spawnSync } from 'node:child_process';
import { errorCode } from '../core/errors.js';

/**
 * Signals a process, or with a negative id its group. Windows has neither signals nor groups: there the process is
 * ended with all that it started, since a `.cmd` shim is only the parent of the real program.
 */
export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  if (process.platform === 'win32') {
    const tree = ['/f', '/t', '/pid', String(Math.abs(pid))];
    if (spawnSync('taskkill', tree, { stdio: 'ignore', windowsHide: true }).status === 0) return;
  }
  try {
    process.kill(process.platform === 'win32' ? Math.abs(pid) : pid, signal);
  } catch (error) {
    // The process has ended, or now belongs to another user, as after sudo.
    if (!['ESRCH', 'EPERM'].includes(errorCode(error))) throw error;
  }
}
