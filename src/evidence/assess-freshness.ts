import path from 'node:path';
import { sanitize } from '../core/frame.js';
import { formatRef } from '../core/ids.js';
import type { CommandRecord, NoteRecord } from '../core/records.js';
import { age } from '../core/time.js';
import { count } from '../core/tokens.js';
import type { Place } from '../store/entries.js';
import { readHistory } from '../store/history.js';
import type { Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { threadByKey } from '../store/threads.js';
import { describeExitStatus } from './command-output.js';
import { findRerun } from './find-rerun.js';
import type { Freshness, TreeReader } from './freshness.js';
import { compareTrees } from './tree-snapshot.js';

export interface FreshnessAssessment {
  freshness: Freshness;
  /** The later run, if there is one. */
  rerun?: Stored<CommandRecord>;
}

/** Decides whether a command's result still holds, from later runs and edits and from its tree snapshot. */
export function assessFreshness(
  store: Store,
  command: Stored<CommandRecord>,
  place: Place,
  readOutput: () => string,
  treeFor: TreeReader,
): FreshnessAssessment {
  const found = findRerun(store, command, place, treeFor);
  if (!found) return { freshness: assessFileChanges(store, command, place, readOutput(), treeFor) };
  const { rerun, laterFailure } = found;
  const { at } = command.record;
  const when = at !== null && rerun.record.at !== null ? `${age(at, rerun.record.at)} later` : 'later';
  const by = formatRef(rerun.record);
  const since = laterFailure ? `; a later run failed (${formatRef(laterFailure.record)})` : '';
  const reason = `ran again ${when} (${by}): ${describeExitStatus(rerun)}${since}`;
  return { rerun, freshness: { verdict: 'superseded', reason, by } };
}

/** Judges a command that was not run again. */
export function assessFileChanges(
  store: Store,
  command: Stored<CommandRecord>,
  place: Pick<Place, 'thread' | 'position'>,
  output: string,
  treeFor: TreeReader,
): Freshness {
  const { tree: mark } = command.record;
  if (mark) {
    // What came in a bundle is judged against the folder that received it.
    const { kind, cwd } = threadByKey(store, place.thread);
    const tree = treeFor(kind === 'bundle' && cwd ? { ...mark, root: cwd } : mark);
    return tree ? compareTrees(mark, tree) : { verdict: 'unknown', reason: 'the folder that it ran in is gone' };
  }
  const edits = readHistory<NoteRecord>(store, place.thread, { after: place.position, tags: ['edit'] });
  const files = [...new Set(edits.flatMap((edit) => edit.record.files ?? []))];
  const text = `${command.record.command}\n${output}`;
  const named = files.find((file) => text.includes(path.basename(file))) ?? files[0];
  if (named === undefined) return { verdict: 'unknown', reason: 'not run again, and its files were not recorded' };
  const others = files.length > 1 ? ` and ${count(files.length - 1, 'other file')}` : '';
  return { verdict: 'stale', reason: `${sanitize(relativeTo(command.record.cwd, named))}${others} changed since` };
}

/** `file` without the folder in front, if it lies in that folder. */
export function relativeTo(folder: string | null | undefined, file: string): string {
  return folder && file.startsWith(folder) && /[/\\]/.test(file[folder.length] ?? '')
    ? file.slice(folder.length + 1)
    : file;
}
