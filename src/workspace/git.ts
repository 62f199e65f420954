import { spawnSync } from 'node:child_process';
import type { Environment } from '../core/options.js';

export interface GitStatus {
  /** Null on a detached head. */
  branch: string | null;
  /** Null before the first commit. */
  commit: string | null;
  /** Paths from the repository's root; `modified` are the tracked ones among them. */
  uncommitted: string[];
  modified: string[];
  /** Only if a `GitConfig` was given. A folder that is ignored as a whole is one entry, which ends in a slash. */
  ignored: string[];
}

/** The settings that decide how git hashes a repository's files. */
export interface GitConfig {
  /** Whether git tracks the executable bit. */
  fileMode: boolean;
  objectFormat: string;
  /** The names of the clean filters, and options that disable them. Filters are programs, and may write files. */
  filters: string[];
  withoutFilters: string[];
}

/** How many fields stand before the path in each kind of `--porcelain=v2` entry. */
const FIELDS_BEFORE_PATH: Record<string, number | undefined> = { '1': 8, u: 10, '?': 1, '!': 1 };
const TIMEOUT_MS = 5000;

export function readGitConfig(folder: string, env: Environment): GitConfig {
  const wanted = '^(core\\.filemode|extensions\\.objectformat|filter\\..*\\.(clean|process))$';
  const listed = git(['config', '-z', '--get-regexp', wanted], folder, env)?.split('\0') ?? [];
  const values = new Map(listed.map((entry) => entry.split('\n', 2) as [string, string | undefined]));
  const filters = [...new Set([...values.keys()].flatMap((name) => /^filter\.(.*)\./.exec(name)?.[1] ?? []))];
  return {
    fileMode: !/^(?:false|no|off|0)$/i.test(values.get('core.filemode') ?? ''),
    objectFormat: values.get('extensions.objectformat') === 'sha256' ? 'sha256' : 'sha1',
    filters,
    withoutFilters: filters.flatMap((name) =>
      ['clean=', 'process=', 'required=false'].flatMap((setting) => ['-c', `filter.${name}.${setting}`]),
    ),
  };
}

/**
 * The status of the repository that contains `folder`; null if there is none or git fails. With `config` it also lists
 * ignored files, checks every submodule, and runs no filter.
 */
export function gitStatus(folder: string, env: Environment, config?: GitConfig): GitStatus | null {
  const status = ['status', '--porcelain=v2', '--branch', '--no-ahead-behind', '--no-renames', '-uall', '-z'];
  const args = config
    ? [...config.withoutFilters, ...status, '--ignored=matching', '--ignore-submodules=none']
    : status;
  const entries = git(args, folder, env)?.split('\0');
  if (!entries?.[0]) return null;
  const header = (name: string): string | null => {
    const value = entries.find((entry) => entry.startsWith(`# branch.${name} `))?.split(' ')[2];
    return value === undefined || value.startsWith('(') ? null : value;
  };
  const listPaths = (kinds: string): string[] =>
    entries.filter((entry) => entry && kinds.includes(entry.charAt(0))).map(parseEntryPath);
  return {
    branch: header('head'),
    commit: header('oid')?.slice(0, 7) ?? null,
    uncommitted: listPaths('1u?'),
    modified: listPaths('1u'),
    ignored: listPaths('!'),
  };
}

function parseEntryPath(entry: string): string {
  return entry.split(' ').slice(FIELDS_BEFORE_PATH[entry.charAt(0)]).join(' ');
}

/** git's output, or null if it failed. Its stdin is closed, because Codex's sandbox breaks Node's pipes to a child. */
export function git(args: string[], folder: string, env: Environment, timeout = TIMEOUT_MS): string | null {
  const { status, stdout } = spawnSync('git', ['--no-optional-locks', '-c', 'core.fsmonitor=false', ...args], {
    cwd: folder,
    env,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout,
    maxBuffer: 1 << 27,
  });
  return status === 0 ? stdout : null;
}
