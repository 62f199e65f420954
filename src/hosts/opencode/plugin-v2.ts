/**
 * The plugin for OpenCode 2. A message that a plugin adds to a running session gets a reply of its own. So what a hook
 * gives is kept in the plugin's storage, and put into each request again.
 */
import { str, type Json } from '../../core/json.js';
import { neverFailing, type HookCommand } from '../plugin-call.js';
import { Additions, type StorageApi } from './additions-v2.js';
import { PluginHooks, type Addition } from './plugin-hooks.js';

/** The parts of OpenCode's API that are used here. */
type Api = StorageApi & {
  location: { directory: string };
  session: { hook(name: string, handler: (event: SessionEvent) => Promise<void>): Promise<unknown> };
  event: { subscribe(): AsyncIterable<{ type: string; data: { sessionID: string } }> };
};

interface SessionEvent {
  sessionID: string;
  messages: { id?: string; role: string; content: Json[] }[];
}

const SUMMARY_TAG = '<conversation-checkpoint>';

export async function setup(api: Api, hook: HookCommand): Promise<void> {
  // OpenCode 1 calls this too, with an API that has no sessions.
  if (!api.session) return;
  const { session } = api;
  const saved = new Additions(api);
  const hooks = new PluginHooks(hook, {
    cwd: api.location.directory,
    findParent: async (sessionID) => (await session.get({ sessionID })).parentID,
  });

  /** Leaves out what followed a message that was compacted or undone. */
  async function readAdditions({ sessionID, messages }: SessionEvent): Promise<Addition[]> {
    return (await saved.read(sessionID)).filter(({ message }) => messages.some(({ id }) => id === message));
  }

  async function beforeRequest(event: SessionEvent): Promise<void> {
    const prompts = event.messages.filter(({ role, id }) => role === 'user' && id);
    const message = prompts.at(-1)?.id;
    if (!message) return;
    const additions = await readAdditions(event);
    const added = await hooks.beforeRequest({
      session: event.sessionID,
      message,
      summary: prompts.find(({ content }) => str(content[0]?.text)?.startsWith(SUMMARY_TAG))?.id,
      hasReply: event.messages.some(({ role }) => role === 'assistant'),
      additions,
    });
    insert(event, [...additions, ...added]);
    if (added.length > 0) await saved.add(event.sessionID, added);
  }

  async function followSessions(): Promise<void> {
    for await (const { type, data } of api.event.subscribe()) {
      // A fork inherits at once, since its source may be deleted before its first request.
      if (type === 'session.forked') await saved.read(data.sessionID);
      if (type === 'session.deleted') await saved.remove(data.sessionID);
    }
  }

  const repeat = neverFailing(async (event: SessionEvent) => insert(event, await readAdditions(event)));
  await session.hook('context', neverFailing(beforeRequest));
  // These requests start like the session's own, so that the provider's cache serves them.
  for (const name of ['compaction', 'generate']) await session.hook(name, repeat);
  await session.hook(
    'experimental.idle',
    neverFailing(({ sessionID }) => hooks.afterTurn(sessionID)),
  );
  void neverFailing(followSessions)();
}

function insert({ messages }: SessionEvent, additions: Addition[]): void {
  for (const { message, text } of additions) {
    const content = messages.find(({ id }) => id === message)?.content;
    if (content?.every((part) => part.text !== text)) content.push({ type: 'text', text });
  }
}
