import path from 'node:path';
import { displayable } from '../core/frame.js';
import type { NoteRecord, TreeMark } from '../core/records.js';
import { iso } from '../core/time.js';
import { bytesOf, BYTES_PER_TOKEN } from '../core/tokens.js';
import { unresolvedFailures } from '../evidence/failures.js';
import { filteredOutput } from '../evidence/filtered.js';
import { relativeTo } from '../evidence/judge.js';
import { outputOf } from '../evidence/outcome.js';
import { isCheck, repeats, retries, runOf } from '../evidence/reruns.js';
import { commandsFor, type ThreadCommand } from '../evidence/thread-commands.js';
import { hashesFor } from '../evidence/tree-mark.js';
import { isFileRead, isOwnAnswer } from '../filters/command-line.js';
import { INSIDE, type BundleEvidence } from '../formats/bundle/schema.js';
import { historyOf } from '../store/history.js';
import type { Store } from '../store/store.js';
import type { Thread } from '../store/threads.js';
import type { Tree } from '../workspace/tree.js';

const MOST = { failing: 20, rerun: 3, passing: 8 };
const OUTPUT_BYTES = 32_000;
const EDITS_READ = 200;
const FILES_NAMED = 20;

/**
 * The commands that a receiver would otherwise run again: the open failures, the checks whose last run passed, and the
 * last few failures that were overcome, each with the run that followed. `tree` is the sender's, if it is still there.
 */
export function evidenceOf(
  store: Store,
  thread: Thread,
  tree: Tree | undefined,
): { evidence: BundleEvidence[]; omitted: number } {
  const commands = commandsFor(store, thread.key).filter(
    ({ record }) => !isFileRead(record.command) && !isOwnAnswer(record.command),
  );
  const open = unresolvedFailures(commands);
  const isTest = (each: ThreadCommand): number => Number(isCheck(runOf(each.record)));
  const chosen = new Map<ThreadCommand, BundleEvidence['standing']>();
  for (const failure of open.toSorted((a, b) => isTest(a) - isTest(b)).slice(-MOST.failing))
    chosen.set(failure, 'failing');

  const ended = commands
    .filter((each) => each.failed || each.passed)
    .map((each) => ({ each, run: runOf(each.record) }));
  const lastRunOf = (index: number, { each, run }: (typeof ended)[number]): ThreadCommand | undefined =>
    ended.findLast(
      (other, at) =>
        at > index && (repeats(other.run, run) || (each.failed && other.each.passed && retries(other.run, run))),
    )?.each;
  const tally = { rerun: 0, passing: 0 };
  for (const [index, entry] of [...ended.entries()].reverse()) {
    const { each, run } = entry;
    if (each.passed && tally.passing < MOST.passing && isCheck(run) && !lastRunOf(index, entry)) {
      chosen.set(each, 'passing');
      tally.passing++;
    } else if (each.failed && tally.rerun < MOST.rerun && !open.includes(each)) {
      const last = lastRunOf(index, entry);
      if (
        !last?.passed ||
        [...chosen.keys()].some((other) => other.failed && other.record.command === each.record.command)
      )
        continue;
      chosen.set(each, 'rerun').set(last, 'passing');
      tally.rerun++;
    }
  }
  const root = tree?.root ?? thread.cwd;
  const evidence = commands.flatMap((each) => {
    const standing = chosen.get(each);
    return standing ? [{ ...factsOf(store, each, root), standing, ...marksOf(store, each, root, tree) }] : [];
  });
  return { evidence, omitted: Math.max(0, open.length - MOST.failing) };
}

type Names = Pick<TreeMark, 'branch' | 'files'>;
type Marks = Pick<BundleEvidence, 'tree' | 'editedSince'>;

function factsOf(
  store: Store,
  stored: ThreadCommand,
  root: string | null,
): Omit<BundleEvidence, keyof Marks | 'standing'> {
  const { id, at, command, cwd, exitCode } = stored.record;
  const whole = outputOf(store, stored);
  const cut =
    bytesOf(whole) > OUTPUT_BYTES
      ? filteredOutput(store, stored, { budget: OUTPUT_BYTES / BYTES_PER_TOKEN })
      : undefined;
  const folder = path.posix.normalize(relativeTo(root, cwd ?? '').replaceAll('\\', '/'));
  return {
    id,
    at: iso(at),
    command: displayable(command),
    folder: INSIDE.test(folder) ? displayable(folder) : '.',
    exitCode,
    failed: stored.failed,
    output: cut ? displayable(cut.text) : whole,
    omittedLines: cut ? cut.lines - cut.keptLines : 0,
  };
}

/** What lets the receiver judge a result against its own files. */
function marksOf(store: Store, stored: ThreadCommand, root: string | null, tree: Tree | undefined): Marks {
  const { tree: mark, cwd, command } = stored.record;
  if (mark)
    return {
      tree: { ...portable(mark), digest: mark.digest, moved: mark.moved },
      editedSince: [],
    };
  const edits = historyOf<NoteRecord>(store, stored.thread, {
    after: stored.position,
    tags: ['edit'],
    limit: EDITS_READ,
  });
  const edited = [...new Set(edits.flatMap(({ record }) => record.files ?? []))].slice(0, FILES_NAMED);
  if (edited.length > 0 || !tree)
    return { tree: null, editedSince: edited.map((file) => displayable(relativeTo(root, file))) };
  // Nobody saw the tree that it ran on, so it gets no digest: the receiver can find it stale, but never fresh.
  const files = hashesFor(tree, cwd ?? tree.root, `${command}\n${outputOf(store, stored).slice(-100_000)}`);
  return { tree: { ...portable({ branch: tree.branch, files }), digest: null }, editedSince: [] };
}

/** Without the names that hold a secret, or that a receiver would refuse as paths. */
function portable({ branch, files }: Names): Names {
  const named = Object.entries(files).filter(([file]) => INSIDE.test(file) && displayable(file) === file);
  return { branch: branch && displayable(branch), files: Object.fromEntries(named) };
}
