import fs from 'node:fs';
import path from 'node:path';
import { requireDurable, type Context } from '../context/context.js';
import { errorCode, errorMessage, MemoryctlError, requireChoice, UsageError } from '../core/errors.js';
import { formatRef } from '../core/ids.js';
import { positive, type ThreadOption } from '../core/options.js';
import type { StateRecord } from '../core/records.js';
import { byteLength, size } from '../core/tokens.js';
import { MAX_BUNDLE_BYTES, startsLikeBundle } from '../formats/bundle/read.js';
import { packBundle } from '../handoff/bundle/pack.js';
import { PROMPT_TITLE, renderPrompt } from '../handoff/bundle/prompt.js';
import { asMerge, createMerge, MERGE_BUDGET, mergeThreadStates, saveMerge } from '../handoff/create-merge.js';
import { sync } from '../import/sync.js';
import { readBytes } from '../io/chunks.js';
import { realPath, tryLstat, writeVerified } from '../io/files.js';
import { findThreadPlace, listCheckouts } from '../projects/checkouts.js';
import { listPins, listThreadPins } from '../store/pins.js';
import { keyOfRecord } from '../store/records.js';
import type { Thread } from '../store/threads.js';
import { threadToWrite } from '../threads/default-thread.js';
import { findThreadFolder, readGitStatus } from '../threads/folder.js';
import { readThreadTitle } from '../threads/names.js';
import { selectStates } from '../threads/selectors.js';
import { findSourceThread } from '../threads/source-thread.js';
import { readTree } from '../workspace/tree.js';

export interface HandoffOptions extends ThreadOption {
  /** What the receiver is to do with it. */
  purpose?: string;
  /** False: each encrypted state is replaced by a digest. */
  opaque?: boolean;
  /** `json` for a bundle, `md` for a prompt. Default: `md` if the file's name ends so, else `json`. */
  format?: string;
  /** The file to write. Without one, the result has the `text`. */
  output?: string;
  /** Replace the file even if it is not a handoff. */
  force?: boolean;
  /** Tokens for the state, the messages and the digests. */
  budget?: number;
}

export interface Handoff {
  path: string | null;
  digest: string;
  format: 'json' | 'md';
  bytes: number;
  /** Only when no file was named. */
  text?: string;
  /** Null for a merge of several threads. */
  thread: { host: string; id: string } | null;
  /** The ref of the state that it holds; null for a thread that was never compacted. */
  state: string | null;
  /** The labels of the encrypted states in it, which could not be masked. */
  opaque: string[];
  pins: number;
  messages: number;
  laterTurns: number;
  /** How many commands it holds, and how many of them still fail. */
  commands: number;
  failing: number;
  omitted: { messages: number; turns: number; items: number; failures: number; pins?: number; opaque: string[] };
}

/** With its evidence and frames, a bundle of this size still fits a clone's budget. */
const DEFAULT_BUDGET = 48_000;
const STATE_SHARE = MERGE_BUDGET / DEFAULT_BUDGET;

/** Writes a bundle of a state, or of all that a thread remembers. */
export function handoff(context: Context, selector: string | undefined, options: HandoffOptions): Handoff {
  const file = options.output === undefined ? undefined : realPath(path.resolve(context.cwd, options.output));
  const defaultFormat = /\.(?:md|markdown)$/i.test(file ?? '') ? 'md' : 'json';
  const format = requireChoice('format', options.format ?? defaultFormat, ['json', 'md']);
  const budget = positive('budget', options.budget ?? DEFAULT_BUDGET);
  if (file !== undefined) checkTarget(file, options);
  sync(context, { threads: [options.thread], selectors: selector === undefined ? [] : [selector] });
  const { state, thread } = selectSubject(context, selector, options.thread, Math.round(budget * STATE_SHARE));
  if (thread?.kind === 'bundle')
    throw new UsageError(
      `Thread ${thread.id} is itself a bundle. Pass on its file, or name another thread with --thread.`,
    );

  const { store } = context;
  const folder = findThreadFolder(context, thread);
  const bundle = packBundle(store, {
    state,
    thread,
    title: thread ? readThreadTitle(store, thread) : '',
    purpose: options.purpose,
    pins: thread ? listThreadPins(store, thread.key) : listPins(store, context.workspace),
    opaque: options.opaque !== false && format === 'json',
    git: readGitStatus(context, thread),
    tree: folder === undefined ? undefined : readTree(folder, context.env),
    formerRoot:
      thread?.cwd && thread.cwd !== folder ? findThreadPlace(listCheckouts(context), thread.cwd)?.folder : undefined,
    budget,
  });
  const text = format === 'md' ? renderPrompt(bundle) : `${JSON.stringify(bundle, null, 2)}\n`;
  if (byteLength(text) > MAX_BUNDLE_BYTES) {
    throw new MemoryctlError(
      `This bundle would be ${size(byteLength(text))}, over the bundle size limit of ${size(MAX_BUNDLE_BYTES)}. Lower --budget, or add --no-opaque.`,
    );
  }
  if (state && store.durable) saveMerge(context, state);
  else if (state?.merge?.omitted.length && keyOfRecord(store, state.id) === undefined)
    context.warn(
      `The store is read-only here, so ${formatRef(state)} was not saved. To list what it left out, first run this command outside the sandbox.`,
    );
  if (file !== undefined) writeHandoff(file, text);
  return {
    path: file ?? null,
    digest: bundle.digest,
    format,
    bytes: byteLength(text),
    text: file === undefined ? text : undefined,
    thread: thread ? { host: thread.host, id: thread.id } : null,
    state: state ? formatRef(state) : null,
    opaque: bundle.parts.flatMap((part) => (part.kind === 'opaque' ? part.label : [])),
    pins: bundle.pins?.length ?? 0,
    messages: bundle.messages.length,
    laterTurns: bundle.since.length,
    commands: bundle.evidence.length,
    failing: bundle.evidence.filter(({ standing, check }) => standing === 'failing' && check !== false).length,
    omitted: bundle.omitted,
  };
}

/** A handoff for a caller who may not choose where it goes: an MCP server writes from outside its agent's sandbox. */
export function handoffInStore(
  context: Context,
  selector: string | undefined,
  options: Omit<HandoffOptions, 'output' | 'force'>,
): Handoff {
  requireDurable(context);
  const folder = path.join(context.home, 'handoffs');
  if (tryLstat(folder)?.isSymbolicLink())
    throw new MemoryctlError(`${folder} is a symbolic link. Remove it, and try again.`);
  const { text = '', ...result } = handoff(context, selector, { ...options, output: undefined });
  const file = path.join(folder, `${result.digest.slice(-16)}.${result.format}`);
  writeVerified(file, text, () => {});
  return { ...result, path: file };
}

function selectSubject(
  context: Context,
  selector: string | undefined,
  name: string | undefined,
  budget: number,
): { state?: StateRecord; thread?: Thread } {
  if (selector === undefined) {
    const thread = threadToWrite(context, name);
    return { thread, state: mergeThreadStates(context, thread, [], budget) };
  }
  const selected = selectStates(context, [selector], { thread: name, writing: true }).flat();
  const states = selected.map((each) => each.state);
  const state =
    states.length === 1
      ? asMerge(context, states[0] as StateRecord)
      : createMerge(context, states, Math.max(budget, MERGE_BUDGET), false);
  // A merge that was cloned into a thread belongs to that thread, wherever its sources are.
  return { state, thread: findSourceThread(context, state, selected, name, true) ?? selected.at(-1)?.thread };
}

/** Refuses to overwrite anything but a handoff, so that a typo cannot destroy a transcript or a source file. */
function checkTarget(file: string, { output, force }: HandoffOptions): void {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (stats?.isDirectory()) throw new UsageError(`${output} is a folder. Name the file to write, such as bundle.json.`);
  if (!stats?.isFile() || stats.size === 0 || force) return;
  if (startsLikeBundle(file) || readBytes(file, 0, 100).toString().startsWith(PROMPT_TITLE)) return;
  throw new MemoryctlError(`${output} exists and is not a handoff. Choose another name, or replace it with --force.`);
}

function writeHandoff(file: string, text: string): void {
  try {
    if (fs.statSync(file, { throwIfNoEntry: false })?.isFile() === false) fs.writeFileSync(file, text);
    else writeVerified(file, text, () => {});
  } catch (error) {
    if (!errorCode(error)) throw error;
    throw new MemoryctlError(`Cannot write ${file}: ${errorMessage(error)}. Choose another place with -o.`, {
      cause: error,
    });
  }
}
