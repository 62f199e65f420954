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

/** What a run that began at `startedAt` should remember of the tree. `text` is its command and its output. */
export function markTree(tree: Tree, cwd: string, text: string, startedAt: number): TreeMark {
  const files: Record<string, string> = {};
  const lockfiles = tree.paths.filter((file) => LOCKFILE.test(file)).slice(0, MOST_NAMED / 4);
  for (const file of [...namedFiles(tree, cwd, text), ...lockfiles]) {
    const hash = tree.hashOf(file);
    if (hash) files[file] = hash;
  }
  // An edit during the run means that no single tree gave this result.
  const moved = tree.modified.some((file) => (statsOf(path.join(tree.root, file))?.mtimeMs ?? 0) > startedAt);
  return { root: tree.root, branch: tree.branch, digest: tree.digest, files, moved: moved || undefined };
}

/** Whether a result still holds for the tree as it is now. */
export function compareTrees(then: TreeMark, now: Tree): Freshness {
  const same = then.digest !== null && then.digest === now.digest;
  if (same && !then.moved) return { verdict: 'fresh', reason: 'the files are the same as when it ran' };
  const changed = same
    ? []
    : Object.entries(then.files).flatMap(([file, hash]) => (now.hashOf(file) === hash ? [] : file));
  const [first] = changed;
  if (first !== undefined) {
    const others = changed.length > 1 ? ` and ${count(changed.length - 1, 'other file')}` : '';
    const gone = changed.length === 1 && now.hashOf(first) === undefined;
    return { verdict: 'stale', reason: `${displayable(first)}${others} ${gone ? 'is gone' : 'changed since'}` };
  }
  if (then.moved) return { verdict: 'suspect', reason: 'files changed while it ran' };
  if (then.branch !== now.branch) {
    return {
      verdict: 'suspect',
      reason: displayable(`it ran on ${then.branch ?? 'no branch'}, and this is ${now.branch ?? 'no branch'}`),
    };
  }
  if (then.digest !== null && now.digest !== null)
    return { verdict: 'suspect', reason: 'other files changed since, none that it names' };
  const why = now.paths.length === 0 ? 'this is not a git repository' : 'the uncommitted files could not all be hashed';
  return { verdict: 'unknown', reason: `no file that it names changed, but ${why}` };
}

/** The tree's files that a text names: by a path from the working folder or the root, or by a name that only one has. */
function namedFiles(tree: Tree, cwd: string, text: string): string[] {
  const known = new Set(tree.paths);
  const byName = new Map<string, string | null>();
  for (const file of tree.paths)
    byName.set(path.posix.basename(file), byName.has(path.posix.basename(file)) ? null : file);
  const exists = (file: string): boolean =>
    known.size > 0 ? known.has(file) : !file.startsWith('..') && tree.hashOf(file) !== undefined;
  const named = [...new Set(text.replaceAll('file://', ' ').match(PATH_LIKE))]
    .slice(0, MOST_CANDIDATES)
    .flatMap((name) => {
      const direct = [cwd, tree.root]
        .map((base) => path.relative(tree.root, path.resolve(base, name)).replaceAll(path.sep, '/'))
        .find(exists);
      const namesake = byName.get(path.posix.basename(name));
      return direct ?? (namesake?.endsWith(name) ? namesake : []);
    });
  return [...new Set(named)].slice(0, MOST_NAMED);
}
