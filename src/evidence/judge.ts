import path from 'node:path';
import { displayable } from '../core/frame.js';
import { refOf } from '../core/ids.js';
import { BUNDLE_HOST, type CommandRecord, type NoteRecord, type TreeMark } from '../core/records.js';
import { age } from '../core/time.js';
import { count } from '../core/tokens.js';
import { placesOf, type Place } from '../store/entries.js';
import { historyOf } from '../store/history.js';
import { recordsByKeys, type Stored } from '../store/records.js';
import { commandsWith } from '../store/search.js';
import type { Store } from '../store/store.js';
import { threadByKey, threadsBeside } from '../store/threads.js';
import type { Tree } from '../workspace/tree.js';
import { statusOf } from './outcome.js';
import { repeats, runOf, type Run } from './reruns.js';
import { compareTrees } from './tree-mark.js';
import type { Freshness } from './freshness.js';

export interface Judged {
  freshness: Freshness;
  /** The later run, if there is one. */
  rerun?: Stored<CommandRecord>;
}

const RERUNS_COMPARED = 300;
const EDITS_COMPARED = 200;

/** Gives the tree to compare a mark with, if there still is one. */
export type TreeFor = (mark: TreeMark) => Tree | undefined;

/** Judges a command by the runs and edits that came after it, and by the files now if it remembers its own. */
export function judge(
  store: Store,
  command: Stored<CommandRecord>,
  place: Place,
  output: string,
  treeFor: TreeFor,
): Judged {
  const rerun = latestRerun(store, command, place);
  if (rerun) {
    const { at } = command.record;
    const when = at !== null && rerun.record.at !== null ? `${age(at, rerun.record.at)} later` : 'later';
    const by = refOf(rerun.record);
    return { rerun, freshness: { verdict: 'superseded', reason: `ran again ${when} (${by}): ${statusOf(rerun)}`, by } };
  }
  const { tree: mark } = command.record;
  if (mark) {
    // What came in a bundle is judged against the folder that received it.
    const { host, cwd } = threadByKey(store, place.thread);
    const tree = treeFor(host === BUNDLE_HOST && cwd ? { ...mark, root: cwd } : mark);
    return {
      freshness: tree ? compareTrees(mark, tree) : { verdict: 'unknown', reason: 'the folder that it ran in is gone' },
    };
  }
  const edits = historyOf<NoteRecord>(store, place.thread, {
    after: place.position,
    tags: ['edit'],
    limit: EDITS_COMPARED,
  });
  const files = [...new Set(edits.flatMap((edit) => edit.record.files ?? []))];
  const named = files.find((file) => `${command.record.command}\n${output}`.includes(path.basename(file))) ?? files[0];
  if (named === undefined) {
    return {
      freshness: {
        verdict: 'unknown',
        reason: 'not run again, and its files were not recorded',
      },
    };
  }
  const others = files.length > 1 ? ` and ${count(files.length - 1, 'other file')}` : '';
  const file = displayable(relativeTo(command.record.cwd, named));
  return { freshness: { verdict: 'stale', reason: `${file}${others} changed since` } };
}

/** `file` without the folder in front, if it lies in that folder. */
export function relativeTo(folder: string | null | undefined, file: string): string {
  return folder && file.startsWith(folder) && /[/\\]/.test(file[folder.length] ?? '')
    ? file.slice(folder.length + 1)
    : file;
}

/** The last run in these threads that `record` has just done again. A narrower one counts only if it failed. */
export function previousRun(store: Store, record: CommandRecord, threads: number[]): Stored<CommandRecord> | undefined {
  const run = runOf(record);
  return runsLike(store, run, threads).find((other) => {
    const earlier = runOf(other.record);
    if (!repeats(run, earlier) || !(other.failed || (other.passed && repeats(earlier, run)))) return false;
    return placesOf(store, other.key).some((place) => place.live);
  });
}

/** Whether the command's program has ever failed in these threads. Far quicker than finding its previous run. */
export function hasFailedBefore(store: Store, record: CommandRecord, threads: number[]): boolean {
  const program = runOf(record).steps.at(-1)?.words[0];
  return program !== undefined && commandsWith(store, program, { threads, failed: true }, 1).length > 0;
}

function latestRerun(store: Store, command: Stored<CommandRecord>, place: Place): Stored<CommandRecord> | undefined {
  const run = runOf(command.record);
  return runsLike(store, run, [place.thread, ...threadsBeside(store, place.thread)]).find((other) => {
    // A run with no verdict settles no failure.
    if (other.key === command.key || (command.failed && !other.failed && !other.passed)) return false;
    if (!repeats(runOf(other.record), run)) return false;
    const places = placesOf(store, other.key).filter((each) => each.live);
    const own = places.find((each) => each.thread === place.thread);
    return own
      ? own.position > place.position
      : places.length > 0 && (other.record.at ?? 0) > (command.record.at ?? Infinity);
  });
}

/** Recent commands that name the same program, newest first. */
function runsLike(store: Store, { steps }: Run, threads: number[]): Stored<CommandRecord>[] {
  const program = steps.at(-1)?.words[0];
  if (!program) return [];
  // The results of one search mostly ask for the same ones.
  return store.remember(`runs of ${program} in ${[...new Set(threads)].sort().join()}`, () => {
    const runs = recordsByKeys(store, commandsWith(store, program, { threads }, RERUNS_COMPARED));
    return (runs as Stored<CommandRecord>[]).sort((a, b) => (b.record.at ?? 0) - (a.record.at ?? 0));
  });
}
