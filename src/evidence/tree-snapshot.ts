import path from 'node:path';
import { sanitize } from '../core/frame.js';
import type { TreeSnapshot } from '../core/records.js';
import { count } from '../core/tokens.js';
import { tryLstat } from '../io/files.js';
import { stampFile } from '../workspace/file-hashes.js';
import { isSecretFile } from '../workspace/local-files.js';
import type { Tree } from '../workspace/tree.js';
import type { Freshness } from './freshness.js';

const MAX_NAMED_FILES = 100;
const MAX_CANDIDATES = 2000;
const PATH_LIKE = /(?<![\w@./-])[\w@./-]{0,200}\.[A-Za-z]\w{0,9}(?![\w/-])/g;
const LOCKFILE =
  /(?:^|\/)(?:[\w.-]+\.lockb?|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|requirements[\w.-]*\.txt|gradle\.lockfile)$/;

const UNREADABLE_REASONS = {
  'no-repository': 'this is not a git repository',
  'git-failed': 'git cannot read this repository (git status tells why)',
};

/** The moment at which a command began. */
export interface Start {
  at: number;
  cwd: string;
  tree: Tree;
}

/** The snapshot of the tree that is stored with a run. `text` is the run's command and output. */
export function snapshotTree({ at, cwd, tree: before }: Start, tree: Tree, text: string): TreeSnapshot {
  const paths = [...tree.files.keys()];
  // If a file changed during the run, even if it was changed back, no single tree gave this result. New files are ignored.
  const inputs = [...tree.modified, ...tree.local.filter(isSecretFile)];
  const touched = inputs.some((file) => (tryLstat(path.join(tree.root, file))?.mtimeMs ?? 0) > at + 1);
  const moved =
    touched ||
    (before.digest !== tree.digest && [...before.files].some(([file, hash]) => tree.files.get(file) !== hash));
  // git does not track an ignored folder, so a command that ran in one gets no digest.
  const folder = path.relative(tree.root, cwd).replaceAll(path.sep, '/');
  const watched = folder === '' || paths.some((file) => file.startsWith(`${folder}/`));
  const named = findNamedFiles(tree, cwd, text);
  const local = [...tree.local, ...named.filter((file) => !isShared(tree, file))];
  return {
    root: tree.root,
    branch: tree.branch,
    digest: watched ? tree.digest : null,
    files: hashShared(tree, named),
    local: Object.fromEntries(local.map((file) => [file, identifyLocal(tree, file) ?? ''])),
    moved: moved || undefined,
  };
}

/** Hashes of the files that `text` names, and of the lockfiles. Ignored files and those with secrets have none. */
export function hashNamedFiles(tree: Tree, cwd: string, text: string): TreeSnapshot['files'] {
  return hashShared(tree, findNamedFiles(tree, cwd, text));
}

/** Whether a result still holds for the tree as it is now. */
export function compareTrees(then: TreeSnapshot, now: Tree): Freshness {
  // Local files such as `.env` can be compared only within one worktree.
  const local = then.root === now.root ? then.local : undefined;
  const changed = [
    ...Object.entries(then.files).filter(([file, hash]) => now.hashOf(file) !== hash),
    ...Object.entries(local ?? {}).filter(([file, hash]) => (identifyLocal(now, file) ?? '') !== hash),
  ].map(([file]) => file);
  const [first] = changed;
  if (first !== undefined) {
    const others = changed.length > 1 ? ` and ${count(changed.length - 1, 'other file')}` : '';
    const gone = changed.length === 1 && now.hashOf(first) === undefined;
    return { verdict: 'stale', reason: `${sanitize(first)}${others} ${gone ? 'is gone' : 'changed since'}` };
  }
  if (then.moved) return { verdict: 'suspect', reason: 'files changed while it ran' };
  if (now.unread)
    return { verdict: 'unknown', reason: `no file that it names changed, but ${UNREADABLE_REASONS[now.unread]}` };
  if (then.digest !== null && then.digest === now.digest) return compareLocalFiles(then, now, local !== undefined);
  const branches = `it ran on ${then.branch ?? 'no branch'}, and this is ${now.branch ?? 'no branch'}`;
  if (then.branch !== now.branch) return { verdict: 'suspect', reason: sanitize(branches) };
  if (then.digest !== null && now.digest !== null)
    return { verdict: 'suspect', reason: 'other files changed since, none that it names' };
  return { verdict: 'unknown', reason: 'no file that it names changed, but the other files could not all be hashed' };
}

/** Compares the local files, once all other files are known to be the same. */
function compareLocalFiles(then: TreeSnapshot, now: Tree, compared: boolean): Freshness {
  const unseen = compared
    ? now.local.find((file) => !Object.hasOwn(then.local ?? {}, file))
    : [...now.local, ...Object.keys(then.local ?? {})][0];
  if (unseen === undefined) return { verdict: 'fresh', reason: 'the files are the same as when it ran' };
  return compared
    ? { verdict: 'suspect', reason: `${sanitize(unseen)} is new` }
    : { verdict: 'unknown', reason: `the files are the same, but ${sanitize(unseen)} could not be compared` };
}

function hashShared(tree: Tree, named: string[]): TreeSnapshot['files'] {
  const lockfiles = [...tree.files.keys()].filter((each) => LOCKFILE.test(each)).slice(0, MAX_NAMED_FILES / 4);
  const files: Record<string, string> = {};
  for (const file of [...named.filter((each) => isShared(tree, each)), ...lockfiles]) {
    const hash = tree.hashOf(file);
    if (hash) files[file] = hash;
  }
  return files;
}

/** Whether the file's hash may go into a bundle. */
function isShared(tree: Tree, file: string): boolean {
  return tree.files.has(file) || (tree.unread !== undefined && !isSecretFile(file));
}

function identifyLocal(tree: Tree, file: string): string | undefined {
  return isSecretFile(file) ? stampFile(path.join(tree.root, file)) : tree.hashOf(file);
}

/** The tree's files that a text names: by a path from the working folder or the root, or by a name that only one has. */
function findNamedFiles(tree: Tree, cwd: string, text: string): string[] {
  const byName = new Map<string, string | null>();
  for (const file of tree.files.keys())
    byName.set(path.posix.basename(file), byName.has(path.posix.basename(file)) ? null : file);
  const exists = (file: string): boolean =>
    tree.files.has(file) || (!file.startsWith('..') && tryLstat(path.join(tree.root, file))?.isFile() === true);
  const named = [...new Set(text.replaceAll('file://', ' ').match(PATH_LIKE))]
    .slice(0, MAX_CANDIDATES)
    .flatMap((name) => {
      const direct = [cwd, tree.root]
        .map((base) => path.relative(tree.root, path.resolve(base, name)).replaceAll(path.sep, '/'))
        .find(exists);
      const sameName = byName.get(path.posix.basename(name));
      return direct ?? (sameName?.endsWith(name) ? sameName : []);
    });
  // The project's own files first: a stack trace can name a hundred in libraries.
  return [...new Set(named)]
    .sort((a, b) => Number(tree.files.has(b)) - Number(tree.files.has(a)))
    .slice(0, MAX_NAMED_FILES);
}
