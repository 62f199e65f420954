/** The plugin for OpenCode 1. What a hook gives is saved as a synthetic part, which is not shown or imported. */
import { obj, str, type Json } from '../../core/json.js';
import { neverFailing, type HookCommand } from '../plugin-call.js';
import { releaseOwnLocks } from './locks.js';
import { PluginHooks, type Addition } from './plugin-hooks.js';
import { runtime } from './runtime.js';

/** The parts of OpenCode's API that are used here. */
interface Input {
  directory: string;
  client: {
    session: { get(options: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> };
    tui: { showToast(options: { body: Json }): Promise<unknown> };
    /** The client that plugins get has no method for saving a part, though the server has the route. */
    _client: { patch(options: { url: string; body: Json; headers: Json }): Promise<unknown> };
  };
}

interface Message {
  info: { id: string; sessionID: string; role: string; summary?: unknown; finish?: string; error?: unknown };
  parts: Json[];
}

/** The key in the metadata of our parts. */
const MARK = 'memoryctlHook';

export function server({ directory, client }: Input, hook: HookCommand): Json {
  // OpenCode calls this once for each folder.
  process.off('exit', releaseOwnLocks).on('exit', releaseOwnLocks);
  const hooks = new PluginHooks(hook, {
    cwd: directory,
    findParent: async (id) => (await client.session.get({ path: { id } })).data?.parentID,
    warn: (message) => client.tui.showToast({ body: { message, variant: 'warning', duration: 20_000 } }),
  });
  /** The sessions whose next request is for a summary. */
  const compacting = new Set<string>();
  let importing: Promise<unknown> | undefined;

  async function beforeRequest(_input: unknown, { messages }: { messages: Message[] }): Promise<void> {
    const prompt = messages.findLast(({ info }) => info.role === 'user');
    if (!prompt || compacting.delete(prompt.info.sessionID)) return;
    const summary = messages.find(({ info }) => info.summary === true && info.finish && !info.error)?.info.id;
    const added = await hooks.beforeRequest({
      session: prompt.info.sessionID,
      message: prompt.info.id,
      summary,
      // A command that the user typed is a reply too, but has no `finish`.
      hasReply: messages.some(({ info }) => info.role === 'assistant' && info.finish),
      additions: messages.flatMap(({ parts }) => parts.flatMap((part) => readAddition(part) ?? [])),
    });
    const parts = added.map((addition, index) => buildPart(prompt, addition, index));
    // The messages that a compaction kept can hold the brief for an earlier summary.
    const isCurrent = (part: Json): boolean => (readAddition(part)?.summary ?? summary) === summary;
    // Messages are replaced, not changed, since the request for a title is made from the same objects.
    for (const [index, each] of messages.entries())
      messages[index] = { ...each, parts: [...each.parts.filter(isCurrent), ...(each === prompt ? parts : [])] };
    for (const body of parts) {
      const url = `/session/${prompt.info.sessionID}/message/${prompt.info.id}/part/${String(body.id)}`;
      await client._client.patch({ url, body, headers: { 'Content-Type': 'application/json' } });
    }
  }

  return {
    'experimental.chat.messages.transform': neverFailing(beforeRequest),
    'experimental.session.compacting': neverFailing(({ sessionID }: { sessionID: string }) => {
      compacting.add(sessionID);
    }),
    'shell.env': neverFailing(({ sessionID }: Json, { env }: { env: Json }) => {
      if (sessionID) env[runtime.threadVariable] = sessionID;
    }),
    event: neverFailing(({ event }: { event: { type: string; properties: { sessionID: string } } }) => {
      const { type, properties } = event;
      if (type === 'session.compacted' || type === 'session.idle') compacting.delete(properties.sessionID);
      if (type === 'session.idle') importing = hooks.afterTurn(properties.sessionID);
    }),
    // OpenCode does not wait for the handler of an event, and `opencode run` ends at once.
    dispose: async () => void (await importing),
  };
}

function buildPart({ info, parts }: Message, { text, summary }: Addition, index: number): Json {
  // Parts are sorted by id.
  const id = `${String(parts.at(-1)?.id)}m${index}`;
  const metadata = { [MARK]: { summary } };
  return { id, sessionID: info.sessionID, messageID: info.id, type: 'text', text, synthetic: true, metadata };
}

function readAddition({ text, messageID, metadata }: Json): Addition | undefined {
  const mark = obj(metadata)[MARK];
  return mark ? { text: String(text), message: String(messageID), summary: str(obj(mark).summary) } : undefined;
}
