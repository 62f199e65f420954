import { requireDurable, type Context } from '../context/context.js';
import { UsageError } from '../core/errors.js';
import { displayable } from '../core/frame.js';
import { refOf, stateRef } from '../core/ids.js';
import { positive } from '../core/options.js';
import type { MergeInfo, StateRecord } from '../core/records.js';
import type { Host } from '../hosts/host.js';
import { findHost, requireHost } from '../hosts/index.js';
import type { Thread } from '../store/threads.js';
import { partInfo } from '../threads/log-entries.js';
import type { Selected } from '../threads/selectors.js';
import { rememberSource, sourceThread } from '../threads/source-thread.js';
import { castOf, requireReceiver, type Cast } from './clone/sources.js';
import { writeClone } from './clone/write.js';
import { secondsOf } from './codex/app-server-session.js';
import { fold } from './codex/fold.js';
import { keepMerge, MERGE_BUDGET, merged } from './thread-memory.js';
import type { Clone, CloneOptions, Merge, MergeOptions } from './types.js';

export function check(context: Context, options: MergeOptions): void {
  if (options.to !== undefined) requireHost(options.to);
  if (options.budget !== undefined) positive('budget', options.budget);
  if (options.cloneBudget !== undefined) positive('clone budget', options.cloneBudget);
  secondsOf(options);
  if (!options.dryRun) requireDurable(context);
}

export async function mergeSelected(context: Context, selected: Selected[], options: MergeOptions): Promise<Merge> {
  const named = selected.map((each) => each.state);
  const state = merged(context, named, options.budget ?? MERGE_BUDGET, options.only ?? false);
  const thread = sourceThread(
    context,
    state,
    selected,
    options.thread,
    writesClone(options) && options.as === undefined,
  );
  return finishMerge(context, state, thread, options);
}

function writesClone(options: MergeOptions): boolean {
  return options.clone !== false && !options.dryRun;
}

/** Stores a merge and writes its clone, as the options ask. */
export async function finishMerge(
  context: Context,
  state: StateRecord,
  thread: Thread | undefined,
  options: MergeOptions,
): Promise<Merge> {
  const cast = castFor(context, state, thread, options);
  const host = writesClone(options) ? hostFor(cast, options) : undefined;
  if (options.fold && host && !host.clones.readsOpaque)
    throw new UsageError(
      `${host.title} cannot read the encrypted state that --fold makes. Leave it out, or add --to codex.`,
    );
  const folded = options.fold && !options.dryRun ? await fold(context, cast, options) : undefined;
  const written = host ? cloneOf(context, folded?.cast ?? cast, host, options, folded?.state) : null;
  if (!options.dryRun) {
    keepMerge(context, state);
    if (thread) rememberSource(context, state, thread);
  }

  const { sources, parts, omitted, restored, budget } = state.merge as MergeInfo;
  const omittedBy: Merge['omittedBy'] = {};
  for (const { reason } of omitted) omittedBy[reason] = (omittedBy[reason] ?? 0) + 1;
  const result = {
    ref: refOf(state),
    sources: sources.map(stateRef),
    parts: parts.map(partInfo),
    text: displayable(state.text),
    omitted: omitted.length,
    omittedBy,
    restored,
    budget,
    thread: thread ? { host: thread.host, id: thread.id } : null,
    clone: written,
  };
  if (!folded) return result;
  const ref = refOf(folded.state);
  const unfolded = { ref: result.ref, parts: result.parts, text: result.text };
  return { ...result, ref, parts: [{ ref, kind: 'opaque', label: ref }], text: '', unfolded };
}

/** A fold has cost quota, so the user is told that it is safe if its clone cannot be written. */
function cloneOf(
  context: Context,
  cast: Cast,
  host: Host,
  options: CloneOptions,
  folded: StateRecord | undefined,
): Clone {
  try {
    return writeClone(context, { cast, host, options });
  } catch (error) {
    if (folded) context.warn(`The fold is stored. To try its clone again: memoryctl clone ${refOf(folded)}`);
    throw error;
  }
}

export function castFor(context: Context, state: StateRecord, source: Thread | undefined, { as }: CloneOptions): Cast {
  return castOf(context, state, source, as === undefined ? undefined : requireReceiver(context, as));
}

export function hostFor({ own }: Cast, { to }: CloneOptions): Host | undefined {
  return findHost(to ?? own?.thread.host ?? '');
}
