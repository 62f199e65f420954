import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../core/ids.js';
import type { Environment } from '../core/options.js';
import { tryLstat } from '../io/files.js';
import { hashBlob, hashContent, hashLfsPointer } from './file-hashes.js';
import { git, gitStatus, readGitConfig, type GitConfig, type GitStatus } from './git.js';
import { isLocalSettings, isSecretFile } from './local-files.js';
import { findWorkspace, findWorktree } from './locate.js';

/** The content of a working tree at one moment. */
export interface Tree {
  root: string;
  branch: string | null;
  /** A hash of the content, the same whatever is staged or committed. Null if some file could not be hashed. */
  digest: string | null;
  /** Why git's view of the tree could not be read. */
  unread?: 'no-repository' | 'git-failed';
  /** Mode and hash of each file that git knows or does not ignore, by path from the root. Empty outside a repository. */
  files: Map<string, string>;
  /** Settings files that `digest` does not cover: ignored ones, and uncommitted ones that may hold secrets. */
  local: string[];
  /** The tracked files that differ from the last commit. */
  modified: string[];
  /** Hashes any file, even an ignored one. Undefined if there is no such file. */
  hashOf(file: string): string | undefined;
}

interface Repository {
  root: string;
  env: Environment;
  config: GitConfig;
  status: GitStatus;
}

/** Limits on the uncommitted files that are hashed, since more would take too long. */
const MAX_DIRTY_FILES = 5000;
const MAX_DIRTY_BYTES = 64 << 20;
const FILES_PER_CALL = 500;
const SUBMODULE = '160000';

/** Reads the tree around `folder` without writing to `.git`, and without running the repository's filters. */
export function readTree(folder: string, env: Environment): Tree {
  const worktree = findWorktree(folder);
  const root = worktree ?? folder;
  const hashOf = (file: string): string | undefined => hashContent(path.join(root, file));
  const repository = worktree === undefined ? undefined : openRepository(root, env);
  const content = repository && readContent(repository);
  if (!repository || !content) {
    const unread = worktree === undefined ? 'no-repository' : 'git-failed';
    return { root, branch: null, digest: null, unread, files: new Map(), local: [], modified: [], hashOf };
  }
  const { branch, modified, uncommitted, ignored } = repository.status;
  const local = [...ignored.filter(isLocalSettings), ...uncommitted.filter(isSecretFile)];
  return { root, branch, ...content, local, modified, hashOf };
}

function openRepository(root: string, env: Environment): Repository | undefined {
  const config = readGitConfig(root, env);
  const status = gitStatus(root, env, config);
  return status ? { root, env, config, status } : undefined;
}

function readContent(repository: Repository): Pick<Tree, 'files' | 'digest'> | undefined {
  const { root, env, status } = repository;
  const index = git(['ls-files', '-s', '-v', '-z'], root, env);
  if (index === null) return undefined;
  const files = new Map<string, string>();
  const dirty = new Set(status.uncommitted);
  for (const entry of index.split('\0').filter(Boolean)) {
    const file = entry.slice(entry.indexOf('\t') + 1);
    // A sparse checkout leaves files out, and git can be told not to look at others.
    const unwatched = /^[a-zS]/.test(entry);
    const isSubmodule = entry.startsWith(SUBMODULE, 2);
    if ((unwatched || isSubmodule) && !tryLstat(path.join(root, file, isSubmodule ? '.git' : ''))) continue;
    files.set(file, entry.slice(2, entry.indexOf(' ', 9)));
    if (unwatched) dirty.add(file);
  }
  const isComplete = hashDirtyFiles(files, dirty, repository);
  const lines = [...files.keys()].sort().map((file) => `${files.get(file)} ${file}\0`);
  return { files, digest: isComplete ? sha256(lines.join('')).slice(0, 32) : null };
}

/** Replaces the index's hashes of the dirty files with hashes from the disk. False if some could not be hashed. */
function hashDirtyFiles(files: Map<string, string>, dirty: Set<string>, repository: Repository): boolean {
  const { root, env, config } = repository;
  const filters = listFilteredFiles(repository);
  // A filter may drop some of a file's content, so its hash in the index proves nothing. Git LFS drops none.
  for (const [file, filter] of filters) if (filter !== 'lfs' && files.has(file)) dirty.add(file);
  const regular: [file: string, mode: string][] = [];
  let bytes = 0;
  // A name that is not UTF-8 cannot be looked up again.
  let isComplete = dirty.size <= MAX_DIRTY_FILES && ![...dirty].some((file) => file.includes('\uFFFD'));
  for (const file of dirty) {
    const fullPath = path.join(root, file);
    const stats = tryLstat(fullPath);
    const indexMode = files.get(file)?.slice(0, 6);
    // Anyone who has the other files could guess a secret from the digest.
    if (!stats || isSecretFile(file)) files.delete(file);
    else if (stats.isSymbolicLink())
      files.set(file, `120000 ${hashBlob(fs.readlinkSync(fullPath, 'buffer'), config.objectFormat)}`);
    else if (stats.isFile()) {
      const diskMode = stats.mode & 0o100 ? '100755' : '100644';
      regular.push([file, config.fileMode ? diskMode : (indexMode ?? '100644')]);
      files.set(file, '');
      bytes += stats.size;
    } else if (indexMode === SUBMODULE) {
      const hash = hashSubmodule(fullPath, env);
      files.set(file, `${SUBMODULE} ${hash}`);
      isComplete &&= hash !== undefined;
    } else if (findWorkspace(fullPath) !== findWorkspace(root)) isComplete = false; // a repository that is not one of its worktrees
  }
  if (!isComplete || bytes > MAX_DIRTY_BYTES) return false;
  const pointers = regular.filter(([file]) => filters.get(file) === 'lfs');
  const others = regular.filter(([file]) => filters.get(file) !== 'lfs');
  for (const [file, mode] of pointers)
    files.set(file, `${mode} ${hashLfsPointer(path.join(root, file), config.objectFormat)}`);
  return hashFiles(files, others, repository);
}

/** git does the hashing, so that its rules for line ends give what a commit would. */
function hashFiles(files: Map<string, string>, wanted: [string, string][], { root, env, config }: Repository): boolean {
  for (let from = 0; from < wanted.length; from += FILES_PER_CALL) {
    const batch = wanted.slice(from, from + FILES_PER_CALL);
    const args = [...config.withoutFilters, 'hash-object', '--', ...batch.map(([file]) => file)];
    const hashes = git(args, root, env)?.trimEnd().split('\n');
    if (hashes?.length !== batch.length) return false;
    batch.forEach(([file, mode], index) => files.set(file, `${mode} ${hashes[index]}`));
  }
  return true;
}

/** A submodule's commit if it is clean, as the index would have it; otherwise the hash of its content. */
function hashSubmodule(folder: string, env: Environment): string | undefined {
  const repository = findWorktree(folder) === folder ? openRepository(folder, env) : undefined;
  if (!repository) return undefined;
  if (repository.status.uncommitted.length === 0) return git(['rev-parse', 'HEAD'], folder, env)?.trim();
  return readContent(repository)?.digest ?? undefined;
}

/** The name of the clean filter of each file that has one. */
function listFilteredFiles({ root, env, config }: Repository): Map<string, string> {
  const filters = new Map<string, string>();
  for (const filter of config.filters) {
    const listed = git(['ls-files', '-z', '-co', '--exclude-standard', `:(attr:filter=${filter})`], root, env);
    for (const file of listed?.split('\0') ?? []) filters.set(file, filter);
  }
  return filters;
}
