import fs from 'node:fs';
import path from 'node:path';
import { requireDurable, type Context } from '../context/context.js';
import { codeOf, MemoryctlError, messageOf, oneOf, UsageError } from '../core/errors.js';
import { refOf } from '../core/ids.js';
import { positive, type ThreadOption } from '../core/options.js';
import type { StateRecord } from '../core/records.js';
import { bytesOf, size } from '../core/tokens.js';
import { MAX_BUNDLE_BYTES, startsLikeBundle } from '../formats/bundle/read.js';
import { bundleOf } from '../handoff/bundle/pack.js';
import { PROMPT_TITLE, promptOf } from '../handoff/bundle/prompt.js';
import { asMerge, keepMerge, memoryOf, MERGE_BUDGET, merged } from '../handoff/thread-memory.js';
import { sync } from '../import/sync.js';
import { readBytes } from '../io/chunks.js';
import { realPath, writeVerified } from '../io/files.js';
import { keyOfRecord } from '../store/records.js';
import type { Thread } from '../store/threads.js';
import { findThreadFolder } from '../threads/folder.js';
import { titleOf } from '../threads/names.js';
import { selectStates } from '../threads/selectors.js';
import { sourceThread, threadToWrite } from '../threads/source-thread.js';
import { gitStatus } from '../workspace/git.js';
import { readTree, statsOf } from '../workspace/tree.js';

export interface HandoffOptions extends ThreadOption {
  /** What the receiver is to do with it. */
  purpose?: string;
  /** False: a digest stands in for each encrypted state. */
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
  messages: number;
  laterTurns: number;
  /** How many commands it holds, and how many of them still fail. */
  commands: number;
  failing: number;
  omitted: { messages: number; turns: number; items: number; failures: number; opaque: string[] };
}

/** With its evidence and frames, a bundle of this size still fits a clone's budget. */
const DEFAULT_BUDGET = 48_000;
const STATE_SHARE = MERGE_BUDGET / DEFAULT_BUDGET;

/** Writes a bundle of a state, or of all that a thread remembers. */
export function handoff(context: Context, selector: string | undefined, options: HandoffOptions): Handoff {
  const file = options.output === undefined ? undefined : realPath(path.resolve(context.cwd, options.output));
  const format = oneOf('format', options.format ?? (/\.(?:md|markdown)$/i.test(file ?? '') ? 'md' : 'json'), [
    'json',
    'md',
  ]);
  const budget = positive('budget', options.budget ?? DEFAULT_BUDGET);
  if (file !== undefined) checkTarget(file, options);
  sync(context, { threads: [options.thread], selectors: selector === undefined ? [] : [selector] });
  const { state, thread } = subjectOf(context, selector, options.thread, Math.round(budget * STATE_SHARE));
  if (thread?.kind === 'bundle')
    throw new UsageError(
      `Thread ${thread.id} is itself a bundle. Pass on its file, or name another thread with --thread.`,
    );

  const { store } = context;
  const folder = findThreadFolder(context, thread);
  const git = folder === undefined ? null : gitStatus(folder, context.env);
  const bundle = bundleOf(store, {
    state,
    thread,
    title: thread ? titleOf(store, thread) : '',
    purpose: options.purpose,
    opaque: options.opaque !== false && format === 'json',
    git,
    tree: folder === undefined ? undefined : readTree(folder, context.env),
    budget,
  });
  const text = format === 'md' ? promptOf(bundle) : `${JSON.stringify(bundle, null, 2)}\n`;
  if (bytesOf(text) > MAX_BUNDLE_BYTES) {
    throw new MemoryctlError(
      `This bundle would be ${size(bytesOf(text))}, over the bundle size limit of ${size(MAX_BUNDLE_BYTES)}. Lower --budget, or add --no-opaque.`,
    );
  }
  if (state && store.durable) keepMerge(context, state);
  else if (state?.merge?.omitted.length && keyOfRecord(store, state.id) === undefined)
    context.warn(
      `The store is read-only here, so ${refOf(state)} was not saved. To list what it left out, first run this command outside the sandbox.`,
    );
  if (file !== undefined) write(file, text);
  return {
    path: file ?? null,
    digest: bundle.digest,
    format,
    bytes: bytesOf(text),
    text: file === undefined ? text : undefined,
    thread: thread ? { host: thread.host, id: thread.id } : null,
    state: state ? refOf(state) : null,
    opaque: bundle.parts.flatMap((part) => (part.kind === 'opaque' ? part.label : [])),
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
  if (statsOf(folder)?.isSymbolicLink())
    throw new MemoryctlError(`${folder} is a symbolic link. Remove it, and try again.`);
  const { text = '', ...made } = handoff(context, selector, { ...options, output: undefined });
  const file = path.join(folder, `${made.digest.slice(-16)}.${made.format}`);
  writeVerified(file, text, () => {});
  return { ...made, path: file };
}

function subjectOf(
  context: Context,
  selector: string | undefined,
  name: string | undefined,
  budget: number,
): { state?: StateRecord; thread?: Thread } {
  if (selector === undefined) {
    const thread = threadToWrite(context, name);
    return { thread, state: memoryOf(context, thread, [], budget) };
  }
  const selected = selectStates(context, [selector], { thread: name, writing: true }).flat();
  const states = selected.map((each) => each.state);
  const state =
    states.length === 1
      ? asMerge(context, states[0] as StateRecord)
      : merged(context, states, Math.max(budget, MERGE_BUDGET), false);
  // A state that a thread was given belongs to it, wherever its sources are.
  return { state, thread: sourceThread(context, state, selected, name, true) ?? selected.at(-1)?.thread };
}

/** A slip in the name must not cost a transcript or a source file. */
function checkTarget(file: string, { output, force }: HandoffOptions): void {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (stats?.isDirectory()) throw new UsageError(`${output} is a folder. Name the file to write, such as bundle.json.`);
  if (!stats?.isFile() || stats.size === 0 || force) return;
  if (startsLikeBundle(file) || readBytes(file, 0, 100).toString().startsWith(PROMPT_TITLE)) return;
  throw new MemoryctlError(`${output} exists and is not a handoff. Choose another name, or replace it with --force.`);
}

function write(file: string, text: string): void {
  try {
    if (fs.statSync(file, { throwIfNoEntry: false })?.isFile() === false) fs.writeFileSync(file, text);
    else writeVerified(file, text, () => {});
  } catch (error) {
    if (!codeOf(error)) throw error;
    throw new MemoryctlError(`Cannot write ${file}: ${messageOf(error)}. Choose another place with -o.`, {
      cause: error,
    });
  }
}
