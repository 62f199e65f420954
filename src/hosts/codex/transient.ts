import type { CloneItem } from '../../core/clone.js';
import type { RecordEvent } from '../../core/events.js';
import { obj, str, type Json } from '../../core/json.js';
import { oneLine } from '../../core/tokens.js';
import { readJsonLines } from '../../io/json-lines.js';
import { CodexFailure, TRANSIENT_SOURCE, type AppServer } from './app-server.js';
import { inputItem } from './clone.js';
import { newSession } from './session.js';
import { readCompacted } from './states.js';

/** One use of a running Codex. */
export interface Errand {
  server: AppServer;
  signal: AbortSignal;
  /** An empty folder, so that no project's instructions or settings apply. */
  folder: string;
  /** Is told of each thread that is written to disk, and must then be deleted. */
  started(thread: string): void;
}

/** Every way for a thread to act, or to set something else off. Codex passes over the names that it does not know. */
const FEATURES = `apps browser_use computer_use goals hooks image_generation memories multi_agent multi_agent_v2 plugins
  shell_snapshot shell_tool skill_mcp_dependency_install tool_suggest unified_exec view_image`.split(/\s+/);

/** Compacts a fork of a thread. The thread itself is only read. */
export async function compactFork(errand: Errand, threadId: string): Promise<RecordEvent> {
  // The fork stays in the thread's folder, whose settings can name MCP servers of their own.
  const { thread } = await errand.server.request('thread/read', { threadId }, errand.signal);
  const params = { ...(await harmless(errand, str(obj(thread).cwd))), threadId, excludeTurns: true };
  return compact(errand, await open(errand, 'thread/fork', params));
}

/** Compacts these items into one state. Not in an ephemeral thread, from which the state cannot be got. */
export async function compactItems(errand: Errand, items: CloneItem[]): Promise<RecordEvent> {
  const opened = await open(errand, 'thread/start', await harmless(errand));
  await inject(errand, opened, items);
  return compact(errand, opened);
}

/** Asks a thread that knows only these items, can run and write nothing, and is never written to disk. */
export async function ask(
  errand: Errand,
  items: CloneItem[],
  question: string,
): Promise<{ text: string; model?: string }> {
  const opened = await open(errand, 'thread/start', { ...(await harmless(errand)), ephemeral: true });
  await inject(errand, opened, items);
  let text = '';
  errand.server.onNotice = (method, { item }) => {
    if (method === 'item/completed' && obj(item).type === 'agentMessage') text = str(obj(item).text)?.trim() || text;
  };
  await runTurn(errand, 'turn/start', { threadId: opened.id, input: [{ type: 'text', text: question }] });
  if (!text) throw new CodexFailure('Codex finished without an answer.');
  return { text, model: opened.model };
}

interface Opened {
  id: string;
  path?: string;
  model?: string;
  provider?: string;
  version?: string;
}

async function harmless({ server, signal, folder }: Errand, cwd = folder): Promise<Json> {
  // MCP servers run outside the sandbox, and can only be turned off by name. Nothing else of the reply is looked at.
  const { config } = await server.request('config/read', { cwd }, signal);
  const servers = Object.keys(obj(obj(config).mcp_servers)).map((name) => [name, { enabled: false }]);
  return {
    cwd,
    threadSource: TRANSIENT_SOURCE,
    sandbox: 'read-only',
    approvalPolicy: 'never',
    config: {
      ...Object.fromEntries(FEATURES.map((name) => [`features.${name}`, false])),
      ...(servers.length > 0 && { mcp_servers: Object.fromEntries(servers) as Json }),
      'agents.enabled': false,
      web_search: 'disabled',
      notify: [],
    },
  };
}

async function open(errand: Errand, method: string, params: Json): Promise<Opened> {
  errand.signal.throwIfAborted();
  // An interruption waits for this reply, since the thread cannot be deleted without its id.
  const reply = await errand.server.request(method, params, AbortSignal.timeout(60_000));
  const thread = obj(reply.thread);
  const id = str(thread.id);
  if (id === undefined || id === params.threadId) throw new CodexFailure(`Codex gave no new thread for ${method}.`);
  if (!params.ephemeral) errand.started(id);
  return {
    id,
    path: str(thread.path),
    model: str(reply.model),
    provider: str(reply.modelProvider),
    version: str(thread.cliVersion),
  };
}

async function inject({ server, signal }: Errand, { id }: Opened, items: CloneItem[]): Promise<void> {
  await server.request('thread/inject_items', { threadId: id, items: items.map(inputItem) }, signal);
}

async function compact(errand: Errand, opened: Opened): Promise<RecordEvent> {
  const began = Date.now();
  await runTurn(errand, 'thread/compact/start', { threadId: opened.id });
  let payload: Json | undefined;
  for (const line of opened.path === undefined ? [] : readJsonLines(opened.path)) {
    // A legacy fork holds its source's compactions too.
    if (line.type === 'value' && line.value.type === 'compacted') payload = obj(line.value.payload);
  }
  if (!payload) throw new CodexFailure('Codex finished without writing a state.');
  const { provider, model, version } = opened;
  return readCompacted({ ...newSession(opened.id), provider, model, version }, payload, began);
}

async function runTurn({ server, signal }: Errand, method: string, params: Json): Promise<void> {
  const isEnd = (message: Json): boolean =>
    message.method === 'turn/completed' && obj(message.params).threadId === params.threadId;
  const [end] = await Promise.all([server.next(isEnd, signal), server.request(method, params, signal)]);
  const turn = obj(obj(end.params).turn);
  if (turn.status === 'completed') return;
  throw new CodexFailure(
    `Codex failed: ${oneLine(str(obj(turn.error).message) ?? `its turn was ${String(turn.status)}`, 400)}`,
  );
}
