/** Starts an import that nobody waits for. Hooks load this, so it loads next to nothing. */
import { spawn, type ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import type { HookCall } from '../context/hook-call.js';
import type { Environment } from '../core/options.js';
import { makeFolder } from '../io/files.js';
import { findOwnScript } from '../io/program-path.js';

/** Where an import runs. `home` is the store's folder. */
export interface Place {
  home: string;
  cwd: string;
  env: Environment;
}

/** The process outlives its caller and the host. `call` names a thread to import first. */
export function startBackgroundImport({ home, cwd, env }: Place, call?: HookCall): ChildProcess {
  const cli = findOwnScript();
  const first = call ? JSON.stringify({ thread: call.thread, transcript: call.transcript }) : '{}';
  makeFolder(home);
  const args = [cli, '-C', fs.existsSync(cwd) ? cwd : home, 'import', '--background', first];
  const child = spawn(process.execPath, args, {
    cwd: home,
    env: { ...env, MEMORYCTL_HOME: home },
    detached: true,
    stdio: 'ignore',
    windowsHide: true,
  });
  child.unref();
  // If it does not start, the next one does its work.
  return child.on('error', () => {});
}
