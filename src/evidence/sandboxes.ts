import fs from 'node:fs';
import path from 'node:path';
import { MemoryctlError } from '../core/errors.js';
import { findProgram, isWithin, type Environment } from '../io/files.js';
import { socketFilter } from './seccomp.js';

/** What one run may do. Paths are real and absolute. */
export interface Limits {
  workspace: string;
  cwd: string;
  /** Read-only, although inside the workspace. */
  guarded: string[];
  /** Must stay readable, although the shared temporary folder is hidden. */
  needed: string[];
  /** A folder of this run's own. Its `tmp` is the private temporary folder. */
  scratch: string;
  network: boolean;
}

/** The operating system's way to confine a process. */
export interface Sandbox {
  /** The words that go before a command. */
  prefix: string[];
  /** The private temporary folder, as the command sees it. */
  temp: string;
}

export function sandboxFor(limits: Limits, env: Environment): Sandbox {
  if (process.platform === 'linux') return bubblewrap(limits, env);
  if (process.platform === 'darwin') return seatbelt(limits);
  throw new MemoryctlError(`memoryctl knows no way to confine a process on ${process.platform}.`);
}

function bubblewrap({ workspace, cwd, guarded, needed, scratch, network }: Limits, env: Environment): Sandbox {
  const [bwrap, filter] = [findProgram('bwrap', env), socketFilter()];
  if (!bwrap)
    throw new MemoryctlError('bubblewrap (bwrap) is not on the PATH. Install it, as with: apt install bubblewrap');
  if (!filter) throw new MemoryctlError(`memoryctl has no socket filter for ${process.arch} processors.`);
  const filterFile = path.join(scratch, 'seccomp');
  fs.writeFileSync(filterFile, filter);
  const bind = (flag: string, paths: string[]): string[] => [...new Set(paths)].flatMap((each) => [flag, each, each]);
  const args = [
    ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', '--bind', path.join(scratch, 'tmp'), '/tmp'],
    bind(
      '--ro-bind-try',
      needed.filter((each) => each.startsWith('/tmp/')),
    ),
    // A mount point cannot be renamed, so the folders above a guarded path are made mount points too.
    bind('--bind', [workspace, ...guarded.flatMap((each) => foldersBetween(workspace, each))]),
    bind('--ro-bind', guarded),
    ['--unshare-all', ...(network ? ['--share-net'] : []), '--cap-drop', 'ALL', '--die-with-parent'],
    ['--seccomp', '3', '--chdir', cwd, '--'],
  ].flat();
  return { prefix: ['/bin/sh', '-c', 'exec "$@" 3<"$0"', filterFile, bwrap, ...args], temp: '/tmp' };
}

function seatbelt({ workspace, guarded, scratch, network }: Limits): Sandbox {
  const temp = path.join(scratch, 'tmp');
  const below = (paths: string[]): string => paths.map((each) => `(subpath ${JSON.stringify(each)})`).join(' ');
  const services = [
    'com.apple.system.opendirectoryd.libinfo',
    ...(network
      ? ['com.apple.SecurityServer', 'com.apple.trustd.agent', 'com.apple.SystemConfiguration.DNSConfiguration']
      : []),
  ];
  const profile = [
    '(version 1) (deny default)',
    '(allow file-read* process-exec process-fork sysctl-read ipc-posix-sem)',
    '(allow signal process-info* (target same-sandbox))',
    `(allow mach-lookup ${services.map((name) => `(global-name "${name}")`).join(' ')})`,
    '(allow file-write-data (literal "/dev/null") (literal "/dev/stdout") (literal "/dev/stderr") (subpath "/dev/fd"))',
    `(allow file-write* ${below([workspace, temp])})`,
    `(deny file-write* ${below(guarded)})`,
    ...(network
      ? ['(allow system-socket) (allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))']
      : []),
  ];
  return { prefix: ['/usr/bin/sandbox-exec', '-p', profile.join('\n'), '--'], temp };
}

/** Outermost first, without either end. */
function foldersBetween(top: string, file: string): string[] {
  const parent = path.dirname(file);
  return parent !== top && isWithin(top, parent) ? [...foldersBetween(top, parent), parent] : [];
}
