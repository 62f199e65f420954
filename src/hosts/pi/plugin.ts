/** The extension that runs inside pi. It sends no message of its own, since that can start another model request. */
import { obj, str, type Json } from '../../core/json.js';
import { callHook, neverFailing, type HookCommand, type PluginPayload } from '../plugin-call.js';

/** The parts of pi's API that are used here. */
interface Pi {
  on(event: string, handler: (event: { messages: Json[] }, context: PiContext) => Promise<unknown>): void;
  /** Saves an entry in the session that pi does not send to the model. */
  appendEntry(customType: string, data: Json): void;
}

interface PiContext {
  cwd: string;
  sessionManager: { getSessionId(): string; getSessionFile(): string | undefined; getBranch(): Json[] };
  ui: { notify(message: string, level: 'warning'): void };
}

type Event = Pick<PluginPayload, 'hook_event_name' | 'source'>;

const MESSAGE_TYPE = 'memoryctl';
const BRIEF_TYPE = 'memoryctl-brief';

export function register(pi: Pi, hook: HookCommand): void {
  async function ask(event: Event, { cwd, sessionManager, ui }: PiContext): Promise<string | undefined> {
    const thread = { session_id: sessionManager.getSessionId(), transcript_path: sessionManager.getSessionFile() };
    const { agent, user } = await callHook(hook, { ...event, ...thread, cwd });
    if (user) ui.notify(user, 'warning');
    return agent;
  }

  /** pi's own `session_start` does not tell a new session from one that a new process opens. */
  async function beforePrompt(_event: unknown, context: PiContext): Promise<Json | undefined> {
    const isNew = !context.sessionManager.getBranch().some(isConversation);
    const event: Event = isNew
      ? { hook_event_name: 'SessionStart', source: 'startup' }
      : { hook_event_name: 'UserPromptSubmit' };
    const content = await ask(event, context);
    return content ? { message: { customType: MESSAGE_TYPE, content, display: false } } : undefined;
  }

  /** The brief for the latest summary. It is saved in the session, so that every later request has the same text. */
  async function findBrief(context: PiContext): Promise<string | undefined> {
    const entries = context.sessionManager.getBranch();
    const latest = entries.findLast(({ type, customType }) => type === 'compaction' || customType === BRIEF_TYPE);
    if (latest?.type !== 'compaction') return str(obj(latest?.data).text);
    const text = await ask({ hook_event_name: 'SessionStart', source: 'compact' }, context);
    pi.appendEntry(BRIEF_TYPE, { text });
    return text;
  }

  async function beforeRequest({ messages }: { messages: Json[] }, context: PiContext): Promise<Json | undefined> {
    const index = messages.findLastIndex(({ role }) => role === 'compactionSummary');
    const content = index < 0 ? undefined : await findBrief(context);
    if (!content) return undefined;
    const { timestamp } = obj(messages[index]);
    const brief = { role: 'custom', customType: MESSAGE_TYPE, content, display: false, timestamp };
    return { messages: messages.toSpliced(index + 1, 0, brief) };
  }

  /** pi waits for the import only when it quits. */
  let importing: Promise<unknown> | undefined;
  function afterTurn(_event: unknown, context: PiContext): void {
    importing = neverFailing(ask)({ hook_event_name: 'Stop' }, context);
  }

  pi.on('before_agent_start', neverFailing(beforePrompt));
  pi.on('context', neverFailing(beforeRequest));
  pi.on('agent_end', neverFailing(afterTurn));
  pi.on('session_shutdown', async () => void (await importing));
}

function isConversation({ type, message }: Json): boolean {
  return type === 'compaction' || obj(message).role === 'user' || obj(message).role === 'assistant';
}
