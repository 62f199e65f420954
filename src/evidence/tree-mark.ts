import path from 'node:path';
import { displayable } from '../core/frame.js';
import type { TreeMark } from '../core/records.js';
import { count } from '../core/tokens.js';
import { statsOf, type Tree } from '../workspace/tree.js';
import type { Freshness } from './freshness.js';

const MOST_NAMED = 100;
const MOST_CANDIDATES = 2000;
const PATH_LIKE = /(?<![\w@./-])[\w@./-]{0,200}\.[A-Za-z]\w{0,9}(?![\w/-])/g;
const LOCKFILE =
  /(?:^|\/)(?:[\w.-]+\.lockb?|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|requirements[\w.-]*\.txt|gradle\.lockfile)$/;

/** The moment at which a command began. */
export interface Start {
  at: number;
  cwd: string;
  tree: Tree;
}

/** What a run should remember of the tree that it left. `text` is its command and its output. */
export function markTree({ at, cwd, tree: before }: Start, tree: Tree, text: string): TreeMark {
  const paths = [...tree.files.keys()];
  // A change during the run, even one that was put back, means that no single tree gave this result. New files do not.
  const touched = tree.modified.some((file) => (statsOf(path.join(tree.root, file))?.mtimeMs ?? 0) > at + 1);
  const moved =
    touched ||
    (before.digest !== tree.digest && [...before.files].some(([file, hash]) => tree.files.get(file) !== hash));
  // git knows nothing of what a command in an ignored folder works on.
  const folder = path.relative(tree.root, cwd).replaceAll(path.sep, '/');
  const watched = folder === '' || paths.some((file) => file.startsWith(`${folder}/`));
  return {
    root: tree.root,
    branch: tree.branch,
    digest: watched ? tree.digest : null,
    files: hashesFor(tree, cwd, text),
    moved: moved || undefined,
  };
}

/** Hashes of the files that `text` names, and of the lockfiles. */
export function hashesFor(tree: Tree, cwd: string, text: string): TreeMark['files'] {
  const lockfiles = [...tree.files.keys()].filter((each) => LOCKFILE.test(each)).slice(0, MOST_NAMED / 4);
  const files: Record<string, string> = {};
  for (const file of [...namedFiles(tree, cwd, text), ...lockfiles]) {
    const hash = tree.hashOf(file);
    if (hash) files[file] = hash;
  }
  return files;
}

/** Whether a result still holds for the tree as it is now. */
export function compareTrees(then: TreeMark, now: Tree): Freshness {
  const changed = Object.entries(then.files).flatMap(([file, hash]) => (now.hashOf(file) === hash ? [] : file));
  const [first] = changed;
  if (first !== undefined) {
    const others = changed.length > 1 ? ` and ${count(changed.length - 1, 'other file')}` : '';
    const gone = changed.length === 1 && now.hashOf(first) === undefined;
    return { verdict: 'stale', reason: `${displayable(first)}${others} ${gone ? 'is gone' : 'changed since'}` };
  }
  if (then.moved) return { verdict: 'suspect', reason: 'files changed while it ran' };
  if (then.digest !== null && then.digest === now.digest)
    return { verdict: 'fresh', reason: 'the files are the same as when it ran' };
  if (then.branch !== now.branch) {
    return {
      verdict: 'suspect',
      reason: displayable(`it ran on ${then.branch ?? 'no branch'}, and this is ${now.branch ?? 'no branch'}`),
    };
  }
  if (then.digest !== null && now.digest !== null)
    return { verdict: 'suspect', reason: 'other files changed since, none that it names' };
  const why = now.files.size === 0 ? 'this is not a git repository' : 'the other files could not all be hashed';
  return { verdict: 'unknown', reason: `no file that it names changed, but ${why}` };
}

/** The tree's files that a text names: by a path from the working folder or the root, or by a name that only one has. */
function namedFiles(tree: Tree, cwd: string, text: string): string[] {
  const byName = new Map<string, string | null>();
  for (const file of tree.files.keys())
    byName.set(path.posix.basename(file), byName.has(path.posix.basename(file)) ? null : file);
  const exists = (file: string): boolean =>
    tree.files.has(file) || (!file.startsWith('..') && statsOf(path.join(tree.root, file))?.isFile() === true);
  const named = [...new Set(text.replaceAll('file://', ' ').match(PATH_LIKE))]
    .slice(0, MOST_CANDIDATES)
    .flatMap((name) => {
      const direct = [cwd, tree.root]
        .map((base) => path.relative(tree.root, path.resolve(base, name)).replaceAll(path.sep, '/'))
        .find(exists);
      const namesake = byName.get(path.posix.basename(name));
      return direct ?? (namesake?.endsWith(name) ? namesake : []);
    });
  // The project's own files first: a stack trace can name a hundred in libraries.
  return [...new Set(named)].sort((a, b) => Number(tree.files.has(b)) - Number(tree.files.has(a))).slice(0, MOST_NAMED);
}
