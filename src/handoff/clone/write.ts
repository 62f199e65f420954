import fs from 'node:fs';
import type { Context } from '../../context/context.js';
import { CLONE_TITLE } from '../../core/clone.js';
import { UsageError } from '../../core/errors.js';
import { BUNDLE_HOST, type StateRecord } from '../../core/records.js';
import { oneLine } from '../../core/tokens.js';
import { codex } from '../../hosts/codex/index.js';
import { resolveHome, type Host } from '../../hosts/host.js';
import { HOSTS } from '../../hosts/index.js';
import { linkThreads } from '../../import/link.js';
import { importTranscripts } from '../../import/transcripts.js';
import { describeStates } from '../../states/selector.js';
import { listAncestorHosts } from '../../store/ancestors.js';
import { removeTombstone } from '../../store/forgotten.js';
import { readHistory, readNumberedStates } from '../../store/history.js';
import { listPins, listThreadPins } from '../../store/pins.js';
import { findPosition } from '../../store/positions.js';
import type { Thread } from '../../store/threads.js';
import { resetImportProgress } from '../../store/transcripts.js';
import { findResumeFolder } from '../../threads/folder.js';
import { readThreadTitle } from '../../threads/names.js';
import { listThreadsWithRecord } from '../../threads/selectors.js';
import { addToPicker } from '../codex/picker.js';
import { saveMerge } from '../create-merge.js';
import type { Clone, CloneOptions } from '../types.js';
import { writeCloneFile, type CloneDraft } from './file.js';
import { buildCloneContent, stateAsForeignMemory, type CloneContent, type ForeignMemory } from './items.js';
import { compileCloneMask, maskItems, maskState } from './mask.js';
import { joinSourceStates, type CloneSources } from './sources.js';

export interface CloneJob {
  sources: CloneSources;
  /** Set when the foreign state is a bundle's. `store` imports the bundle, once the clone is known to fit its budget. */
  bundle?: { memory: ForeignMemory; title: string; store(): void };
  host: Host;
  options: Pick<CloneOptions, 'cloneBudget' | 'unmasked'>;
}

type DraftResult = { draft: CloneDraft; carried: CloneContent['carried']; masked: boolean };

/** Under the 64,000 tokens of user messages that a Codex compaction keeps. */
const DEFAULT_BUDGET = 60_000;

/** Builds a clone, writes it as a new thread of `host`, and imports that file so that the store knows the thread. */
export async function writeClone(context: Context, job: CloneJob): Promise<Clone> {
  const { store } = context;
  const { sources, bundle, host } = job;
  const { thread, state } = sources.continued ?? {};
  const { draft, carried, masked } = draftClone(context, job);
  const { plan, file, reused } = writeCloneFile(context, host, draft);
  if (host === codex) await addToPicker(context, plan);

  const key = { host: host.name, id: plan.id };
  // Making a forgotten merge again undoes the forgetting.
  if (!bundle && removeTombstone(store, draft.state.id)) resetImportProgress(store, key);
  importTranscripts(context, [{ ...key, files: [file] }], { attach: !thread || bundle !== undefined });
  linkThreads(store);

  if (thread && state) warnOfLaterStates(context, thread, state);
  if (!fs.existsSync(plan.cwd))
    context.warn(
      `The thread's folder ${plan.cwd} is not here. To go on in another, run memoryctl link there, or hand the thread off.`,
    );
  else if (!bundle && thread?.cwd && thread.cwd !== plan.cwd)
    context.warn(`The thread ran in ${thread.cwd}, which is gone. The clone goes on in ${plan.cwd}.`);
  if (carried.digested.length > 0) {
    context.warn(
      `${host.title} cannot read the encrypted ${carried.digested.join(', ')}, and gets a digest of the turns before instead.`,
    );
  }
  const resume = host.clones.resume(plan, context.cwd, context.env);
  const continues = thread ? { host: thread.host, id: thread.id } : null;
  return { ...key, path: file, resume, reused, masked, ...carried, continues };
}

/** Builds the clone's content, masked if it goes to another host. Also stores the bundle and merges that it names. */
function draftClone(context: Context, { sources, bundle, host, options }: CloneJob): DraftResult {
  const { store } = context;
  const { continued, foreign } = sources;
  const thread = continued?.thread;
  const { items, carried } = buildCloneContent(store, {
    continued,
    foreign: bundle?.memory ?? (foreign && stateAsForeignMemory(store, foreign)),
    pins: thread && !bundle ? listThreadPins(store, thread.key) : listPins(store, context.workspace),
    readsOpaque: host.clones.readsOpaque,
    budget: options.cloneBudget ?? DEFAULT_BUDGET,
  });
  bundle?.store();
  const state = joinSourceStates(context, sources);
  const masked = !options.unmasked && crossesHosts(context, sources, host);
  const mask = masked ? compileCloneMask(items) : undefined;
  // Stored now, or importing the clone's file would store the masked copy in its place.
  if (masked) saveMerge(context, state);
  const lastRecordId = thread && readHistory(store, thread.key, { limit: 1, last: true })[0]?.record.id;
  const title = thread && readThreadTitle(store, thread).replace(CLONE_TITLE, '');
  const cwd = !bundle && thread ? findResumeFolder(context, thread) : context.cwd;
  const home = resolveHome(host, context);
  const draft = {
    cwd,
    title: bundle && !thread ? bundle.title : oneLine(CLONE_TITLE + (title || 'merged memory'), 80),
    provider:
      (thread?.host === host.name && thread.provider) || host.clones.defaultProvider?.(home, { env: context.env, cwd }),
    // The number of the thread's last compaction.
    window: (thread && readNumberedStates(store, thread.key).findLast(({ number }) => number !== null)?.number) ?? null,
    state: mask ? maskState(state, mask) : state,
    source: thread && lastRecordId ? { thread: { host: thread.host, id: thread.id }, through: lastRecordId } : null,
    items: mask ? maskItems(items, mask) : items,
  };
  return { draft, carried, masked };
}

/** Whether the clone has content from another host. A bundle does not count, since its text is already masked. */
function crossesHosts({ store }: Context, { continued, foreign }: CloneSources, host: Host): boolean {
  const ids = [continued?.state, foreign].flatMap((state) => state?.merge?.sources ?? []);
  const threads = [continued?.thread ?? [], ids.flatMap((id) => listThreadsWithRecord(store, id).slice(0, 1))].flat();
  return [...new Set(threads.map(({ key }) => key))]
    .flatMap((key) => listAncestorHosts(store, key))
    .some((name) => name !== host.name && name !== BUNDLE_HOST);
}

export function noHostError(what: string): UsageError {
  const choices = HOSTS.map((host) => `--to ${host.name}`).join(', ');
  return new UsageError(`${what} does not come from one thread of a host. Say which host gets the clone: ${choices}`);
}

function warnOfLaterStates(context: Context, thread: Thread, state: StateRecord): void {
  const at = findPosition(context.store, thread, state.merge?.sources.at(-1));
  const later = readNumberedStates(context.store, thread.key).filter(
    (each) => each.number !== null && each.position > at && each.state.kind !== 'unreadable',
  );
  if (later.length === 0) return;
  context.warn(
    `The clone has the turns after its state only in short, and not ${describeStates(later)}. To carry those too, merge through latest.`,
  );
}
