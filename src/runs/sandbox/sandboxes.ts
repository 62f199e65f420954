import fs from 'node:fs';
import path from 'node:path';
import { MemoryctlError } from '../../core/errors.js';
import type { Environment } from '../../core/options.js';
import { findProgram } from '../../io/files.js';
import { foldersBetween, type Limits, type Sandbox } from './limits.js';
import { seatbelt } from './seatbelt.js';
import { socketFilter } from './seccomp.js';

export function createSandbox(limits: Limits, env: Environment): Sandbox {
  if (process.platform === 'linux') return bubblewrap(limits, env);
  if (process.platform === 'darwin') return seatbelt(limits);
  throw new MemoryctlError(`memoryctl knows no way to confine a process on ${process.platform}.`);
}

function bubblewrap({ root, cwd, guarded, needed, scratch, network }: Limits, env: Environment): Sandbox {
  const [bwrap, filter] = [findProgram('bwrap', env), socketFilter()];
  if (!bwrap)
    throw new MemoryctlError('bubblewrap (bwrap) is not on the PATH. Install it, as with: apt install bubblewrap');
  if (!filter) throw new MemoryctlError(`memoryctl has no socket filter for ${process.arch} processors.`);
  const filterFile = path.join(scratch, 'seccomp');
  fs.writeFileSync(filterFile, filter);
  const bind = (flag: string, paths: string[]): string[] => [...new Set(paths)].flatMap((each) => [flag, each, each]);
  const neededInTemp = needed.filter((each) => each.startsWith('/tmp/'));
  const args = [
    ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', '--bind', path.join(scratch, 'tmp'), '/tmp'],
    bind('--ro-bind-try', neededInTemp),
    // A mount point cannot be renamed, so the folders above a guarded path are made mount points too.
    bind('--bind', [root, ...guarded.flatMap((each) => foldersBetween(root, each))]),
    bind('--ro-bind', guarded),
    ['--unshare-all', ...(network ? ['--share-net'] : []), '--cap-drop', 'ALL', '--die-with-parent'],
    ['--seccomp', '3', '--chdir', cwd, '--'],
  ].flat();
  return { prefix: ['/bin/sh', '-c', 'exec "$@" 3<"$0"', filterFile, bwrap, ...args], temp: '/tmp' };
}
