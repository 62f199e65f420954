import { recordId } from '../../core/ids.js';
import type { GoalStatus } from '../../core/records.js';
import type { Identity } from '../notes.js';

/** What the reader must remember from one line of a rollout to the next. It is saved in the cursor. */
export interface Session {
  thread: string;
  /** Whether the current file's own `session_meta` has been read; later ones are copies of an ancestor's. */
  described: boolean;
  /** Part of the id of a record that has none of its own: its turn's id, else its original thread's. */
  scope: string;
  occurrences: Record<string, number>;
  paginated: boolean;
  /** For a rollout from before lines had envelopes: the time of its header. */
  earlyAt?: string;
  subagent: boolean;
  /** A subagent's records below this ordinal are copies of its parent's. */
  ownFrom: number;
  cwd?: string;
  provider?: string;
  model?: string;
  compHash?: string;
  version?: string;
  /** A program started the thread, and no second prompt has shown that a person talks to it. */
  automated?: boolean;
  goal?: { objective: string; status: GoalStatus };
  /** The plan that waits for the user's reply. */
  plan?: string;
  /** The ids of the live user messages, which is what a rollback counts. */
  prompts: string[];
  /** The last message, to recognise it when the other kind of event repeats it. */
  lastMessage?: { key: string; event: string };
  calls: Call[];
  running: OpenCommand[];
  sawCommandEvent: boolean;
  /** How many of the next user messages to skip, because they only display a clone's copied messages. */
  echoes: number;
  /** The digests of the opaque items that the last injection listed. */
  injected?: string[];
}

/** The kinds of call for which Codex may write an event. */
export type EventKind = 'command' | 'edit' | 'mcp';

/** A tool call that waits for its output. */
export interface Call {
  id: string;
  name: string;
  input: string;
  at: number | null;
  /** For a code cell: which of its calls have had events of their own. */
  covered?: Partial<Record<EventKind, true>>;
  /** For a code cell that outlived its call: the id by which `wait` asks for more, and what it printed so far. */
  cell?: string;
  printed?: string[];
}

/** A command that has not been seen to end. */
export interface OpenCommand extends Identity {
  command: string;
  cwd?: string;
  /** The session id by which `write_stdin` polls it. */
  process?: string;
  output: string;
}

export function newSession(thread: string): Session {
  return {
    thread,
    described: false,
    scope: thread,
    occurrences: {},
    paginated: false,
    subagent: false,
    ownFrom: 0,
    prompts: [],
    calls: [],
    running: [],
    sawCommandEvent: false,
    echoes: 0,
  };
}

export function enterScope(session: Session, scope: string): void {
  if (scope !== session.scope) Object.assign(session, { scope, occurrences: {} });
}

/** Records that the open code cells' calls of this kind have events of their own. */
export function coverCells(session: Session, kind: EventKind): void {
  for (const call of session.calls) if (call.name === 'exec') call.covered = { ...call.covered, [kind]: true };
}

/** The id of the next record of this type and content. Forks copy turn ids, and migration keeps them. */
export function contentId(session: Session, type: string, content: string): string {
  const key = recordId(type, content).slice(0, 12);
  const occurrence = (session.occurrences[key] ?? 0) + 1;
  session.occurrences[key] = occurrence;
  return recordId('codex', session.scope, type, content, occurrence);
}

/**
 * OpenAI's call ids are random. Other providers restart at `call_0` in every response, so `what` tells their calls
 * apart.
 */
export function callIdentity(session: Session, callId: string, at: number | null, what: string): Identity {
  const random = /[A-Za-z0-9]{16}|[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}/.test(callId);
  const id = random ? recordId('codex', callId) : contentId(session, 'call', `${callId} ${what}`);
  return { id, at, externalId: callId };
}
