/**
 * What the plugins for both versions of OpenCode share. They add text to a request that is about to be sent, so they
 * cause no request. The text goes after the latest user message: the system prompt would give it too much authority.
 */
import { callHook, type HookCommand, type PluginPayload } from '../plugin-call.js';

/** A text that a hook gave. */
export interface Addition {
  text: string;
  /** The id of the user message that it follows. */
  message: string;
  /** For a brief, the id of the summary that it completes. */
  summary?: string;
}

/** A request to the model. */
export interface Request {
  session: string;
  /** The id of its latest user message. */
  message: string;
  /** The id of its summary, if the session was compacted. */
  summary?: string;
  hasReply: boolean;
  additions: Addition[];
}

/** What differs between the versions. */
export interface Place {
  cwd: string;
  findParent(session: string): Promise<string | undefined>;
  warn?(message: string): Promise<unknown>;
}

export class PluginHooks {
  /** The last request of each session for which the hooks ran. */
  readonly #last = new Map<string, Pick<Request, 'message' | 'summary'>>();

  constructor(
    private readonly hook: HookCommand,
    private readonly place: Place,
  ) {}

  /** What to add to a request. Hooks run only for the first request after a user message or a compaction. */
  async beforeRequest({ session, message, summary, hasReply, additions }: Request): Promise<Addition[]> {
    const last = this.#last.get(session);
    if (last?.message === message && last.summary === summary) return [];
    this.#last.set(session, { message, summary });
    const needsBrief = summary && summary !== last?.summary && !additions.some((each) => each.summary === summary);
    const brief =
      needsBrief && (await this.#ask({ hook_event_name: 'SessionStart', source: 'compact', session_id: session }));
    const isNew = !summary && !hasReply && additions.length === 0;
    const other = await (isNew
      ? this.#start(session)
      : this.#ask({ hook_event_name: 'UserPromptSubmit', session_id: session }));
    return [...(brief ? [{ text: brief, message, summary }] : []), ...(other ? [{ text: other, message }] : [])];
  }

  async afterTurn(session: string): Promise<void> {
    await this.#ask({ hook_event_name: 'Stop', session_id: session });
  }

  async #start(session: string): Promise<string | undefined> {
    const parent = await this.place.findParent(session);
    return parent
      ? this.#ask({ hook_event_name: 'SubagentStart', session_id: parent, agent_id: session })
      : this.#ask({ hook_event_name: 'SessionStart', source: 'startup', session_id: session });
  }

  async #ask(payload: Omit<PluginPayload, 'cwd'>): Promise<string | undefined> {
    const { agent, user } = await callHook(this.hook, { ...payload, cwd: this.place.cwd });
    if (user) await this.place.warn?.(user).catch(() => {});
    return agent;
  }
}
