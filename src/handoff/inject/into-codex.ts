import fs from 'node:fs';
import packageJson from '../../../package.json' with { type: 'json' };
import { requireDurable, type Context } from '../../context/context.js';
import type { CloneItem } from '../../core/clone.js';
import { MemoryctlError } from '../../core/errors.js';
import { sanitize } from '../../core/frame.js';
import { shortThreadId, stateRef, threadName } from '../../core/ids.js';
import { obj, str, type Json } from '../../core/json.js';
import { BYTES_PER_TOKEN, oneLine } from '../../core/tokens.js';
import { Daemon, DaemonUnreachable } from '../../hosts/codex/daemon.js';
import { codex } from '../../hosts/codex/index.js';
import { buildInjectedItems } from '../../hosts/codex/injection.js';
import { CodexFailure, CodexRefusal } from '../../hosts/codex/rpc.js';
import { resolveHome } from '../../hosts/host.js';
import { sync } from '../../import/sync.js';
import { readNumberedStates } from '../../store/history.js';
import { findThread } from '../../store/threads.js';
import { composeInjection, suggestClone, type Request } from './compose.js';
import { finishSending, listUnseen, startSending } from './sent.js';
import type { Outcome } from './types.js';

const TIMEOUT_MS = 20_000;
/** Text cannot be taken out of a thread again, and shares its context with the work. */
const MAX_TEXT_BYTES = 16_000 * BYTES_PER_TOKEN;

/** Has Codex's daemon append the memory to a thread that is open in it. */
export async function injectIntoCodex(context: Context, request: Request): Promise<Outcome> {
  try {
    return await withDaemon(context, (daemon, signal) => send(context, request, daemon, signal));
  } catch (error) {
    if (!isCodexFailure(error)) throw error;
    throw new MemoryctlError(`${explain(error)} Nothing was injected.\n${suggestClone(request)}`, { cause: error });
  }
}

/** The ids of the threads that are open in Codex's daemon; none if it cannot be asked. */
export function listRunningThreads(context: Context): Promise<string[]> {
  return withDaemon(context, (daemon, signal) => daemon.listLoaded(signal)).catch(() => []);
}

async function withDaemon<T>(context: Context, work: (daemon: Daemon, signal: AbortSignal) => Promise<T>): Promise<T> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const daemon = await Daemon.connect(resolveHome(codex, context), signal);
  try {
    await daemon.initialize(packageJson.version, signal);
    return await work(daemon, signal);
  } finally {
    await daemon.stop();
  }
}

async function send(context: Context, request: Request, daemon: Daemon, signal: AbortSignal): Promise<Outcome> {
  const { receiver } = request;
  const threadId = receiver.id;
  requireDurable(context);
  if (!(await daemon.listLoaded(signal)).includes(threadId)) {
    throw new CodexFailure(
      `${threadName(receiver)} is not loaded in Codex's daemon. Open it with codex resume ${threadId}, and no ` +
        '--no-daemon, -c, --enable or --disable.',
    );
  }
  const askedAt = Date.now();
  const live = obj((await daemon.request('thread/read', { threadId }, signal)).thread);
  const isActive = obj(live.status).type === 'active';
  // After the status was read, so that the transcript of an idle thread has all that it was sent before.
  sync(context, { threads: [threadId] });
  requireTranscript(context, request, live);

  // One transaction, so that two injections at once cannot both send a state.
  const { content, pending, sending } = context.store.write(() => {
    const pending = listUnseen(context, receiver, { isActive, askedAt });
    const content = composeInjection(context, request, pending, MAX_TEXT_BYTES);
    requireSameProvider(context, request, content.items, str(live.modelProvider) ?? '');
    content.save?.();
    const ids = content.states.map(({ id }) => id);
    return { content, pending, sending: ids.length > 0 ? startSending(context, receiver, ids, TIMEOUT_MS) : undefined };
  });
  const waiting = content.skipped.filter((id) => pending.includes(id)).map(stateRef);
  if (waiting.length > 0)
    context.warn(
      `${waiting.join(', ')} was sent before, and is not in the transcript yet. If memoryctl states still lacks it once the turn is over, inject it again.`,
    );
  const outcome = { ...content, delivery: isActive ? 'this-turn' : 'next-turn' } as const;
  if (!sending) return outcome;

  try {
    const items = buildInjectedItems(content.states, content.items);
    await daemon.request('thread/inject_items', { threadId, items }, AbortSignal.timeout(TIMEOUT_MS));
  } catch (error) {
    if (error instanceof CodexRefusal) finishSending(context, receiver, sending, 'refused');
    if (error instanceof CodexRefusal || !isCodexFailure(error)) throw error;
    throw new MemoryctlError(
      `${explain(error)} The memory was sent and may have arrived, so it was not sent again. To see: ` +
        `memoryctl states --thread ${shortThreadId(threadId)}\n${suggestClone(request)}`,
      { cause: error },
    );
  }
  finishSending(context, receiver, sending, 'accepted');
  return outcome;
}

/** Only its transcript tells what a thread has. A new thread has no file yet, and nothing. */
function requireTranscript({ store }: Context, { receiver }: Request, live: Json): void {
  const file = str(live.path);
  if (findThread(store, receiver) || (file !== undefined && !fs.existsSync(file))) return;
  throw new MemoryctlError(
    `${threadName(receiver)} is ephemeral, excluded or forgotten, so memoryctl cannot tell which states it has already.`,
  );
}

/** An item that the provider cannot decrypt would fail every later request, and cannot be taken out again. */
function requireSameProvider({ store }: Context, { receiver }: Request, items: CloneItem[], provider: string): void {
  const thread = findThread(store, receiver);
  const hasOpaque = thread && readNumberedStates(store, thread.key).some(({ state }) => state.kind === 'opaque');
  const isReadable = (maker: string | undefined): boolean =>
    maker === undefined ? provider === 'openai' || hasOpaque === true : maker === provider;
  const state = items
    .flatMap((item) => (item.role === 'opaque' ? item.record : []))
    .find((each) => !isReadable(each.provider));
  if (!state) return;
  const maker =
    state.provider === undefined ? 'an unknown provider' : `the provider "${oneLine(sanitize(state.provider), 60)}"`;
  throw new MemoryctlError(
    `${stateRef(state.id)} was encrypted by ${maker}, and ${threadName(receiver)} uses "${sanitize(provider)}". Nothing was injected.`,
    { fix: 'To give its turns as text, write a bundle with memoryctl handoff --no-opaque, and inject that.' },
  );
}

function isCodexFailure(error: unknown): error is Error {
  return error instanceof CodexFailure || (error instanceof Error && error.name === 'TimeoutError');
}

function explain(error: Error): string {
  if (!(error instanceof CodexFailure)) return `Codex's daemon did not answer within ${TIMEOUT_MS / 1000} seconds.`;
  if (!(error instanceof DaemonUnreachable)) return sanitize(error.message).replace(/\.?$/, '.');
  return error.reason === 'absent'
    ? `No Codex daemon is running (nothing listens at ${error.socket}). A plain codex or codex resume starts one.`
    : "This process may not connect to Codex's daemon. In an agent's sandbox, use the MCP tool ctx_inject.";
}
