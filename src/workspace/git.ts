import { spawnSync } from 'node:child_process';
import type { Environment } from '../io/files.js';

export interface GitPosition {
  /** Null on a detached head. */
  branch: string | null;
  /** Null before the first commit. */
  commit: string | null;
  uncommitted: string[];
}

/** How many fields stand before the path in each kind of `--porcelain=v2` entry. */
const FIELDS: Record<string, number | undefined> = { '1': 8, u: 10, '?': 1 };

/** Where the repository around `folder` stands now; null if there is none, or git does not answer. */
export function gitPosition(folder: string, env: Environment): GitPosition | null {
  const args = [
    '--no-optional-locks',
    '-c',
    'core.fsmonitor=false',
    'status',
    '--porcelain=v2',
    '--branch',
    '--no-renames',
    '-z',
  ];
  const { status, stdout } = spawnSync('git', args, {
    cwd: folder,
    env,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: 3000,
    maxBuffer: 1 << 26,
  });
  if (status !== 0 || !stdout) return null;
  const entries = stdout.split('\0');
  const header = (name: string): string | null => {
    const value = entries.find((entry) => entry.startsWith(`# branch.${name} `))?.split(' ')[2];
    return value === undefined || value.startsWith('(') ? null : value;
  };
  const uncommitted = entries.flatMap((entry) => {
    const fields = FIELDS[entry[0] ?? ''];
    return fields ? [entry.split(' ').slice(fields).join(' ')] : [];
  });
  return { branch: header('head'), commit: header('oid')?.slice(0, 7) ?? null, uncommitted };
}
