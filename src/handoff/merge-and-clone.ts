import { requireDurable, type Context } from '../context/context.js';
import { UsageError } from '../core/errors.js';
import { sanitize } from '../core/frame.js';
import { formatRef, stateRef } from '../core/ids.js';
import { positive } from '../core/options.js';
import type { MergeInfo, StateRecord } from '../core/records.js';
import { requireHost } from '../hosts/index.js';
import type { Thread } from '../store/threads.js';
import { partInfo } from '../threads/log-entries.js';
import type { Selected } from '../threads/selectors.js';
import { findSourceThread, rememberSource } from '../threads/source-thread.js';
import { chooseCloneHost, splitCloneSources } from './clone/sources.js';
import { writeClone } from './clone/write.js';
import { parseTimeoutSeconds } from './codex/app-server-session.js';
import { foldWithCodex } from './codex/fold.js';
import { createMerge, MERGE_BUDGET, saveMerge } from './create-merge.js';
import type { Clone, Merge, MergeOptions } from './types.js';

/** Refuses bad options before anything is imported or written. */
export function checkMergeOptions(context: Context, options: MergeOptions): void {
  if (options.to !== undefined) requireHost(options.to);
  if (options.budget !== undefined) positive('budget', options.budget);
  if (options.cloneBudget !== undefined) positive('clone budget', options.cloneBudget);
  parseTimeoutSeconds(options);
  if (!options.dryRun) requireDurable(context);
}

/** Merges the states, finds the thread that they belong to, and goes on to store and clone the result. */
export async function mergeSelected(context: Context, selected: Selected[], options: MergeOptions): Promise<Merge> {
  const named = selected.map((each) => each.state);
  const state = createMerge(context, named, options.budget ?? MERGE_BUDGET, options.only ?? false);
  const mustBeUnique = writesClone(options) && options.as === undefined;
  const thread = findSourceThread(context, state, selected, options.thread, mustBeUnique);
  return cloneAndSaveMerge(context, state, thread, options);
}

/** Writes the clone and stores the merge, as the options allow. With `fold`, Codex compacts the merge first. */
export async function cloneAndSaveMerge(
  context: Context,
  state: StateRecord,
  thread: Thread | undefined,
  options: MergeOptions,
): Promise<Merge> {
  const sources = splitCloneSources(context, state, thread, options.as);
  const host = writesClone(options) ? chooseCloneHost(sources, options) : undefined;
  if (options.fold && host && !host.clones.readsOpaque)
    throw new UsageError(
      `${host.title} cannot read the encrypted state that --fold makes. Leave it out, or add --to codex.`,
    );
  const folded = options.fold && !options.dryRun ? await foldWithCodex(context, sources, options) : undefined;
  let clone: Clone | null;
  try {
    clone = host ? await writeClone(context, { sources: folded?.sources ?? sources, host, options }) : null;
  } catch (error) {
    // The fold cost quota, so the user should know that it need not be repeated.
    if (folded) context.warn(`The fold is stored. To try its clone again: memoryctl clone ${formatRef(folded.state)}`);
    throw error;
  }
  if (!options.dryRun) {
    saveMerge(context, state);
    if (thread) rememberSource(context, state, thread);
  }

  const result = { ...describeMerge(state, thread), clone };
  if (!folded) return result;
  const ref = formatRef(folded.state);
  const unfolded = { ref: result.ref, parts: result.parts, text: result.text };
  return { ...result, ref, parts: [{ ref, kind: 'opaque', label: ref }], text: '', unfolded };
}

function writesClone(options: MergeOptions): boolean {
  return options.clone !== false && !options.dryRun;
}

function describeMerge(state: StateRecord, thread: Thread | undefined): Omit<Merge, 'clone'> {
  const { sources, parts, omitted, restored, budget } = state.merge as MergeInfo;
  const omittedBy: Merge['omittedBy'] = {};
  for (const { reason } of omitted) omittedBy[reason] = (omittedBy[reason] ?? 0) + 1;
  return {
    ref: formatRef(state),
    sources: sources.map(stateRef),
    parts: parts.map(partInfo),
    text: sanitize(state.text),
    omitted: omitted.length,
    omittedBy,
    restored,
    budget,
    thread: thread ? { host: thread.host, id: thread.id } : null,
  };
}
