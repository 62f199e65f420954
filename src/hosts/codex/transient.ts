import type { CloneItem } from '../../core/clone.js';
import type { RecordEvent } from '../../core/events.js';
import { obj, str, type Json } from '../../core/json.js';
import { oneLine } from '../../core/tokens.js';
import { readRecords } from '../lines.js';
import { TRANSIENT_SOURCE, type AppServer } from './app-server.js';
import { inputItem } from './clone.js';
import { CodexFailure } from './rpc.js';
import { newSession } from './session.js';
import { readCompacted } from './states.js';

/** A running app server, and what one task needs to use it. */
export interface AppServerSession {
  server: AppServer;
  signal: AbortSignal;
  /** An empty folder, so that no project's instructions or settings apply. */
  folder: string;
  /** Called for each thread that is written to disk, which the caller must delete afterwards. */
  started(thread: string): void;
}

/** The features through which a thread could act or start something. Codex ignores names that it does not know. */
const DISABLED_FEATURES =
  `apps browser_use computer_use goals hooks image_generation memories multi_agent multi_agent_v2 plugins
  shell_snapshot shell_tool skill_mcp_dependency_install tool_suggest unified_exec view_image`.split(/\s+/);

/** Compacts a fork of a thread. The thread itself is only read. */
export async function compactFork(session: AppServerSession, threadId: string): Promise<RecordEvent> {
  // The fork stays in the thread's folder, whose settings can name MCP servers of their own.
  const { thread } = await session.server.request('thread/read', { threadId }, session.signal);
  const params = { ...(await buildReadOnlyParams(session, str(obj(thread).cwd))), threadId, excludeTurns: true };
  return compact(session, await open(session, 'thread/fork', params));
}

/** Compacts these items into one state. The thread cannot be ephemeral, since the state is read from its rollout. */
export async function compactItems(session: AppServerSession, items: CloneItem[]): Promise<RecordEvent> {
  return compact(session, await startThread(session, items));
}

/** Asks a thread that knows only these items, can run and write nothing, and is never written to disk. */
export async function askInTemporaryThread(
  session: AppServerSession,
  items: CloneItem[],
  question: string,
): Promise<{ text: string; model?: string }> {
  const opened = await startThread(session, items, { ephemeral: true });
  let text = '';
  session.server.onNotice = (method, { item }) => {
    if (method === 'item/completed' && obj(item).type === 'agentMessage') text = str(obj(item).text)?.trim() || text;
  };
  await runTurn(session, 'turn/start', { threadId: opened.id, input: [{ type: 'text', text: question }] });
  if (!text) throw new CodexFailure('Codex finished without an answer.');
  return { text, model: opened.model };
}

interface OpenThread {
  id: string;
  path?: string;
  model?: string;
  provider?: string;
  version?: string;
}

async function buildReadOnlyParams({ server, signal, folder }: AppServerSession, cwd = folder): Promise<Json> {
  // MCP servers run outside the sandbox, and can only be turned off by name. Nothing else of the reply is looked at.
  const { config } = await server.request('config/read', { cwd }, signal);
  const servers = Object.keys(obj(obj(config).mcp_servers)).map((name) => [name, { enabled: false }]);
  return {
    cwd,
    threadSource: TRANSIENT_SOURCE,
    sandbox: 'read-only',
    approvalPolicy: 'never',
    config: {
      ...Object.fromEntries(DISABLED_FEATURES.map((name) => [`features.${name}`, false])),
      ...(servers.length > 0 && { mcp_servers: Object.fromEntries(servers) as Json }),
      'agents.enabled': false,
      web_search: 'disabled',
      notify: [],
    },
  };
}

async function open(session: AppServerSession, method: string, params: Json): Promise<OpenThread> {
  session.signal.throwIfAborted();
  // This request cannot be aborted, since the thread's id is needed to delete it.
  const reply = await session.server.request(method, params, AbortSignal.timeout(60_000));
  const thread = obj(reply.thread);
  const id = str(thread.id);
  if (id === undefined || id === params.threadId) throw new CodexFailure(`Codex gave no new thread for ${method}.`);
  if (!params.ephemeral) session.started(id);
  return {
    id,
    path: str(thread.path),
    model: str(reply.model),
    provider: str(reply.modelProvider),
    version: str(thread.cliVersion),
  };
}

/** Starts a read-only thread whose history is `items`. */
async function startThread(session: AppServerSession, items: CloneItem[], params: Json = {}): Promise<OpenThread> {
  const opened = await open(session, 'thread/start', { ...(await buildReadOnlyParams(session)), ...params });
  const history = { threadId: opened.id, items: items.map(inputItem) };
  await session.server.request('thread/inject_items', history, session.signal);
  return opened;
}

async function compact(session: AppServerSession, opened: OpenThread): Promise<RecordEvent> {
  const began = Date.now();
  await runTurn(session, 'thread/compact/start', { threadId: opened.id });
  let payload: Json | undefined;
  // A fork in the legacy format also contains its source's compactions, so the last one is taken.
  for (const record of opened.path === undefined ? [] : readRecords(opened.path))
    if (record.type === 'compacted') payload = obj(record.payload);
  if (!payload) throw new CodexFailure('Codex finished without writing a state.');
  const { provider, model, version } = opened;
  return readCompacted({ ...newSession(opened.id), provider, model, version }, payload, began);
}

async function runTurn({ server, signal }: AppServerSession, method: string, params: Json): Promise<void> {
  const isEnd = (message: Json): boolean =>
    message.method === 'turn/completed' && obj(message.params).threadId === params.threadId;
  const [end] = await Promise.all([server.next(isEnd, signal), server.request(method, params, signal)]);
  const turn = obj(obj(end.params).turn);
  if (turn.status === 'completed') return;
  throw new CodexFailure(
    `Codex failed: ${oneLine(str(obj(turn.error).message) ?? `its turn was ${String(turn.status)}`, 400)}`,
  );
}
