import { spawnSync } from 'node:child_process';
import type { Environment } from '../io/files.js';

export interface GitStatus {
  /** Null on a detached head. */
  branch: string | null;
  /** Null before the first commit. */
  commit: string | null;
  /** Paths from the repository's root; `modified` are the tracked ones among them. */
  uncommitted: string[];
  modified: string[];
}

/** How many fields stand before the path in each kind of `--porcelain=v2` entry. */
const FIELDS: Record<string, number | undefined> = { '1': 8, u: 10, '?': 1 };
const TIMEOUT_MS = 5000;

/** Where the repository around `folder` stands now; null if there is none, or git does not answer. */
export function gitStatus(folder: string, env: Environment): GitStatus | null {
  const entries = git(
    ['status', '--porcelain=v2', '--branch', '--no-ahead-behind', '--no-renames', '-uall', '-z'],
    folder,
    env,
  )?.split('\0');
  if (!entries?.[0]) return null;
  const header = (name: string): string | null => {
    const value = entries.find((entry) => entry.startsWith(`# branch.${name} `))?.split(' ')[2];
    return value === undefined || value.startsWith('(') ? null : value;
  };
  const pathsOf = (kinds: string): string[] =>
    entries
      .filter((entry) => entry && kinds.includes(entry[0] ?? ''))
      .map((entry) =>
        entry
          .split(' ')
          .slice(FIELDS[entry[0] ?? ''])
          .join(' '),
      );
  return {
    branch: header('head'),
    commit: header('oid')?.slice(0, 7) ?? null,
    uncommitted: pathsOf('1u?'),
    modified: pathsOf('1u'),
  };
}

/** git's output, or null if it failed. Its stdin is closed, because Codex's sandbox breaks Node's pipes to a child. */
export function git(args: string[], folder: string, env: Environment): string | null {
  const { status, stdout } = spawnSync('git', ['--no-optional-locks', '-c', 'core.fsmonitor=false', ...args], {
    cwd: folder,
    env,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: TIMEOUT_MS,
    maxBuffer: 1 << 27,
  });
  return status === 0 ? stdout : null;
}
