import path from 'node:path';
import { displayable } from '../core/frame.js';
import { refOf } from '../core/ids.js';
import type { CommandRecord, NoteRecord } from '../core/records.js';
import { age } from '../core/time.js';
import { count } from '../core/tokens.js';
import { placesOf, type Place } from '../store/entries.js';
import { historyOf } from '../store/history.js';
import { recordByKey, type Stored } from '../store/records.js';
import { commandsWith } from '../store/search.js';
import type { Store } from '../store/store.js';
import { threadsBeside } from '../store/threads.js';
import { statusOf } from './outcome.js';
import { repeats, runOf } from './reruns.js';
import type { Freshness } from './freshness.js';

export interface Judged {
  freshness: Freshness;
  /** The later run, if there is one. */
  rerun?: Stored<CommandRecord>;
}

const RERUNS_COMPARED = 300;
const EDITS_COMPARED = 200;

/** Judges a command by what came after it: in its own thread, and by the clock in the others of its workspace. */
export function judge(store: Store, command: Stored<CommandRecord>, place: Place, output: string): Judged {
  const rerun = latestRerun(store, command, place);
  if (rerun) {
    const { at } = command.record;
    const when = at !== null && rerun.record.at !== null ? `${age(at, rerun.record.at)} later` : 'later';
    const by = refOf(rerun.record);
    return { rerun, freshness: { verdict: 'superseded', reason: `ran again ${when} (${by}): ${statusOf(rerun)}`, by } };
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
        reason: 'no later run or edit is on record; other changes to the files would not be',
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

function latestRerun(store: Store, command: Stored<CommandRecord>, place: Place): Stored<CommandRecord> | undefined {
  const run = runOf(command.record);
  const program = run.steps.at(-1)?.words[0];
  if (!program) return undefined;
  const scope = { threads: [place.thread, ...threadsBeside(store, place.thread)] };
  const reruns = commandsWith(store, program, scope, RERUNS_COMPARED).flatMap((key) => {
    const other = recordByKey(store, key) as Stored<CommandRecord>;
    if (key === command.key || (command.failed && !other.failed && !other.passed)) return [];
    if (!repeats(runOf(other.record), run)) return [];
    const places = placesOf(store, key).filter((each) => each.live);
    const own = places.find((each) => each.thread === place.thread);
    const later = own
      ? own.position > place.position
      : places.length > 0 && (other.record.at ?? 0) > (command.record.at ?? Infinity);
    return later ? [other] : [];
  });
  return reruns.sort((a, b) => (b.record.at ?? 0) - (a.record.at ?? 0))[0];
}
