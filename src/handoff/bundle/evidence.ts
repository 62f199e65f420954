import path from 'node:path';
import { sanitize } from '../../core/frame.js';
import type { NoteRecord, TreeSnapshot } from '../../core/records.js';
import { iso } from '../../core/time.js';
import { byteLength, BYTES_PER_TOKEN } from '../../core/tokens.js';
import { relativeTo } from '../../evidence/assess-freshness.js';
import { readMaskedOutput } from '../../evidence/command-output.js';
import { filteredOutput } from '../../evidence/filtered.js';
import { selectResults } from '../../evidence/results.js';
import type { ThreadCommand } from '../../evidence/thread-commands.js';
import { hashNamedFiles } from '../../evidence/tree-snapshot.js';
import { PATH_INSIDE_PROJECT, type BundleEvidence } from '../../formats/bundle/schema.js';
import { readHistory } from '../../store/history.js';
import type { Store } from '../../store/store.js';
import type { Thread } from '../../store/threads.js';
import { isSecretFile } from '../../workspace/local-files.js';
import type { Tree } from '../../workspace/tree.js';

const LIMITS = { failing: 20, passing: 8, rerun: 3 };
const MAX_OUTPUT_BYTES = 32_000;
const MAX_FILES = 20;

/**
 * The commands that a receiver would otherwise run again: the open failures, the checks whose last run passed, and the
 * last few failures that were overcome, each with the run that followed. `tree` is the sender's, if it is still there.
 * `formerRoot` is the top folder that the thread knew, if the project has moved since.
 */
export function packEvidence(
  store: Store,
  thread: Thread,
  tree: Tree | undefined,
  formerRoot?: string,
): { evidence: BundleEvidence[]; omitted: number } {
  const { results, omitted } = selectResults(store, thread.key, LIMITS, () => tree);
  const root = formerRoot ?? tree?.root ?? thread.cwd;
  const evidence = results.map(({ command, standing }) => ({
    ...describeCommand(store, command, root),
    ...(standing === 'failed' ? ({ standing: 'failing', check: false } as const) : { standing }),
    ...describeTree(store, command, root, tree),
  }));
  return { evidence, omitted };
}

type Names = Pick<TreeSnapshot, 'branch' | 'files'>;
type TreeFacts = Pick<BundleEvidence, 'tree' | 'editedSince'>;
type Facts = Omit<BundleEvidence, keyof TreeFacts | 'standing'>;

function describeCommand(store: Store, stored: ThreadCommand, root: string | null): Facts {
  const { id, at, command, cwd, exitCode } = stored.record;
  const whole = readMaskedOutput(store, stored);
  const cut =
    byteLength(whole) > MAX_OUTPUT_BYTES
      ? filteredOutput(store, stored, { budget: MAX_OUTPUT_BYTES / BYTES_PER_TOKEN })
      : undefined;
  const folder = path.posix.normalize(relativeTo(root, cwd ?? '').replaceAll('\\', '/'));
  return {
    id,
    at: iso(at),
    command: sanitize(command),
    folder: PATH_INSIDE_PROJECT.test(folder) ? sanitize(folder) : '.',
    exitCode,
    failed: stored.failed,
    output: cut ? sanitize(cut.text) : whole,
    omittedLines: cut ? cut.lines - cut.keptLines : 0,
  };
}

/** What lets the receiver judge a result against its own files. */
function describeTree(store: Store, stored: ThreadCommand, root: string | null, tree: Tree | undefined): TreeFacts {
  const { tree: snapshot, cwd, command } = stored.record;
  if (snapshot)
    return { tree: { ...dropUnsafeFiles(snapshot), digest: snapshot.digest, moved: snapshot.moved }, editedSince: [] };
  const edits = readHistory<NoteRecord>(store, stored.thread, { after: stored.position, tags: ['edit'] });
  const edited = [...new Set(edits.flatMap(({ record }) => record.files ?? []))].slice(0, MAX_FILES);
  if (edited.length > 0 || !tree)
    return { tree: null, editedSince: edited.map((file) => sanitize(relativeTo(root, file))) };
  // No snapshot was taken when it ran, so it gets no digest: the receiver can judge it stale, but never fresh.
  const text = `${command}\n${readMaskedOutput(store, stored).slice(-100_000)}`;
  const files = hashNamedFiles(tree, cwd ?? tree.root, text);
  return { tree: { ...dropUnsafeFiles({ branch: tree.branch, files }), digest: null }, editedSince: [] };
}

/** Without the files whose name or content holds a secret, or whose names a receiver would refuse as paths. */
function dropUnsafeFiles({ branch, files }: Names): Names {
  const named = Object.entries(files).filter(
    ([file]) => PATH_INSIDE_PROJECT.test(file) && sanitize(file) === file && !isSecretFile(file),
  );
  return { branch: branch && sanitize(branch), files: Object.fromEntries(named) };
}
