import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../core/ids.js';
import type { Environment } from '../io/files.js';
import { git, gitStatus } from './git.js';
import { worktreeOf } from './locate.js';

/** The content of a working tree at one moment. */
export interface Tree {
  root: string;
  branch: string | null;
  /** Equal for equal content, whatever is staged or committed. Null when that cannot be proved. */
  digest: string | null;
  /** Mode and hash of each file that git knows or does not ignore, by path from the root. Empty outside a repository. */
  files: Map<string, string>;
  /** The tracked files that differ from the last commit. */
  modified: string[];
  /** Of any file's raw bytes and mode, ignored ones included. Undefined if there is no such file. */
  hashOf(file: string): string | undefined;
}

/** Past these, hashing what is uncommitted would take too long. */
const MOST_DIRTY_FILES = 5000;
const MOST_DIRTY_BYTES = 64 << 20;
const FILES_PER_CALL = 500;

/** Reads the tree around `folder` without writing to `.git`. */
export function readTree(folder: string, env: Environment): Tree {
  const root = worktreeOf(folder);
  const status = root === undefined ? null : gitStatus(root, env);
  const index = root !== undefined && status ? git(['ls-files', '-s', '-v', '-z'], root, env) : null;
  if (root === undefined || !status || index === null) {
    return {
      root: folder,
      branch: null,
      digest: null,
      files: new Map(),
      modified: [],
      hashOf: (file) => contentHash(path.join(folder, file)),
    };
  }
  const files = new Map<string, string>();
  const unwatched: string[] = [];
  for (const entry of index.split('\0').filter(Boolean)) {
    const file = entry.slice(entry.indexOf('\t') + 1);
    files.set(file, entry.slice(2, entry.indexOf(' ', 9)));
    // git has been told not to look at this one.
    if (/^[a-zS]/.test(entry) && statsOf(path.join(root, file))) unwatched.push(file);
  }
  const proved = overlay(files, root, [...status.uncommitted, ...unwatched], env);
  const lines = [...files.keys()].sort().map((file) => `${files.get(file)} ${file}\0`);
  const digest = proved ? sha256(lines.join('')).slice(0, 32) : null;
  const hashOf = (file: string): string | undefined => contentHash(path.join(root, file));
  return { root, branch: status.branch, digest, files, modified: status.modified, hashOf };
}

/** Replaces the index's entries by what is on the disk. False if some of that could not be hashed. */
function overlay(files: Map<string, string>, root: string, dirty: string[], env: Environment): boolean {
  const regular: [file: string, mode: string][] = [];
  let bytes = 0;
  // A name that is not UTF-8 cannot be looked up again.
  let proved = dirty.length <= MOST_DIRTY_FILES && !dirty.some((file) => file.includes('\uFFFD'));
  for (const file of dirty) {
    const stats = statsOf(path.join(root, file));
    if (!stats) files.delete(file);
    else if (stats.isFile()) regular.push([file, stats.mode & 0o100 ? '100755' : '100644']);
    else if (stats.isSymbolicLink())
      files.set(file, `120000 ${blobHash(fs.readlinkSync(path.join(root, file), 'buffer'))}`);
    else proved = false; // a submodule with changes of its own
    bytes += stats?.size ?? 0;
  }
  for (const [file] of regular) files.set(file, '');
  if (!proved || bytes > MOST_DIRTY_BYTES) return false;
  // git does the hashing, so that its line-end and LFS filters give what a commit would.
  for (let from = 0; from < regular.length; from += FILES_PER_CALL) {
    const batch = regular.slice(from, from + FILES_PER_CALL);
    const hashes = git(['hash-object', '--', ...batch.map(([file]) => file)], root, env)
      ?.trimEnd()
      .split('\n');
    if (hashes?.length !== batch.length) return false;
    batch.forEach(([file, mode], index) => files.set(file, `${mode} ${hashes[index]}`));
  }
  return true;
}

function contentHash(file: string): string | undefined {
  try {
    const stats = fs.statSync(file);
    if (!stats.isFile()) return undefined;
    const content =
      stats.size > MOST_DIRTY_BYTES / 16
        ? `${stats.size}:${stats.mtimeMs}`
        : blobHash(fs.readFileSync(file)).slice(0, 16);
    return stats.mode & 0o100 ? `${content}x` : content;
  } catch {
    return undefined;
  }
}

function blobHash(data: Buffer): string {
  return createHash('sha1').update(`blob ${data.length}\0`).update(data).digest('hex');
}

export function statsOf(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file);
  } catch {
    return undefined;
  }
}
