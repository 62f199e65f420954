import path from 'node:path';
import { displayable } from '../core/frame.js';
import { refOf } from '../core/ids.js';
import type { CommandRecord, NoteRecord } from '../core/records.js';
import { age } from '../core/time.js';
import { count } from '../core/tokens.js';
import type { Place } from '../store/entries.js';
import { historyOf } from '../store/history.js';
import type { Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { threadByKey } from '../store/threads.js';
import { statusOf } from './outcome.js';
import { findRerun } from './find-rerun.js';
import { compareTrees } from './tree-mark.js';
import type { Freshness, TreeFor } from './freshness.js';

export type { TreeFor };

export interface Judged {
  freshness: Freshness;
  /** The later run, if there is one. */
  rerun?: Stored<CommandRecord>;
}

/** Decides whether a command's result still holds, from later runs and edits and from its tree snapshot. */
export function judge(
  store: Store,
  command: Stored<CommandRecord>,
  place: Place,
  output: string,
  treeFor: TreeFor,
): Judged {
  const found = findRerun(store, command, place, treeFor);
  if (!found) return { freshness: judgeFiles(store, command, place, output, treeFor) };
  const { rerun, laterFailure } = found;
  const { at } = command.record;
  const when = at !== null && rerun.record.at !== null ? `${age(at, rerun.record.at)} later` : 'later';
  const by = refOf(rerun.record);
  const since = laterFailure ? `; a later run failed (${refOf(laterFailure.record)})` : '';
  const reason = `ran again ${when} (${by}): ${statusOf(rerun)}${since}`;
  return { rerun, freshness: { verdict: 'superseded', reason, by } };
}

/** Judges a command that was not run again. */
export function judgeFiles(
  store: Store,
  command: Stored<CommandRecord>,
  place: Pick<Place, 'thread' | 'position'>,
  output: string,
  treeFor: TreeFor,
): Freshness {
  const { tree: mark } = command.record;
  if (mark) {
    // What came in a bundle is judged against the folder that received it.
    const { kind, cwd } = threadByKey(store, place.thread);
    const tree = treeFor(kind === 'bundle' && cwd ? { ...mark, root: cwd } : mark);
    return tree ? compareTrees(mark, tree) : { verdict: 'unknown', reason: 'the folder that it ran in is gone' };
  }
  const edits = historyOf<NoteRecord>(store, place.thread, { after: place.position, tags: ['edit'] });
  const files = [...new Set(edits.flatMap((edit) => edit.record.files ?? []))];
  const text = `${command.record.command}\n${output}`;
  const named = files.find((file) => text.includes(path.basename(file))) ?? files[0];
  if (named === undefined) return { verdict: 'unknown', reason: 'not run again, and its files were not recorded' };
  const others = files.length > 1 ? ` and ${count(files.length - 1, 'other file')}` : '';
  return { verdict: 'stale', reason: `${displayable(relativeTo(command.record.cwd, named))}${others} changed since` };
}

/** `file` without the folder in front, if it lies in that folder. */
export function relativeTo(folder: string | null | undefined, file: string): string {
  return folder && file.startsWith(folder) && /[/\\]/.test(file[folder.length] ?? '')
    ? file.slice(folder.length + 1)
    : file;
}
