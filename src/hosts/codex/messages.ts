import { recordId } from '../../core/ids.js';
import { obj, objects, str, strings, extractText, tryParse, type Json } from '../../core/json.js';
import type { Events } from '../lines.js';
import { agentMessage, textNote } from '../notes.js';
import { readUserText } from '../user-text.js';
import { readUserShell } from './commands.js';
import { readApproval, readGoalContext } from './goals.js';
import { contentId, type Session } from './session.js';

const EDITOR_CONTEXT =
  /^\s*# (?:Context from my IDE setup|Files mentioned by the user):[^]*?\n## My request(?: for Codex)?:\n/;

interface Message {
  role: 'user' | 'assistant';
  text: string;
  /** Which kind of event carried it. */
  event: string;
  at: number | null;
  externalId?: string;
}

/** Messages come from events, because the `response_item`s with role `user` also carry Codex's own context. */
export function* readMessage(session: Session, { role, text, event, at, externalId }: Message): Events {
  if (!text.trim() || (role === 'assistant' && text === 'Compact task completed')) return;
  if (role === 'user' && session.echoes > 0) {
    session.echoes--;
    return;
  }
  const key = recordId(role, text);
  const repeated = session.lastMessage?.key === key && session.lastMessage.event !== event;
  session.lastMessage = repeated ? undefined : { key, event };
  if (repeated) return;
  const id = contentId(session, role, text);
  const identity = { id, at, externalId };
  if (role === 'assistant') {
    yield agentMessage(identity, text);
    return;
  }
  session.prompts.push(id);
  if (session.subagent) {
    yield textNote({ id: recordId('task', id), at }, 'task', text);
    return;
  }
  yield* readUserText(identity, text);
  yield* readApproval(session, identity, text);
  if (session.automated && session.prompts.length > 1) {
    session.automated = false;
    yield { type: 'thread', host: 'codex', id: session.thread, automated: false };
  }
}

/**
 * A message without the editor's context, or `[image]` for a lone image. Record ids are hashed from this text, so it
 * must not change: strip anything else in `readUserText`.
 */
export function userText(text: string, event: Json): string {
  if (EDITOR_CONTEXT.test(text)) return text.replace(EDITOR_CONTEXT, '').trim();
  if (/^<(?:heartbeat|environment_context|user_instructions)>/.test(text)) return '';
  const images = [
    ...strings(event.images),
    ...strings(event.local_images),
    ...objects(event.content).filter((part) => /image/i.test(str(part.type) ?? '')),
  ];
  return !text.trim() && images.length > 0 ? '[image]' : text;
}

export function* readRollback(session: Session, turns: number): Events {
  const [first] = turns > 0 ? session.prompts.splice(-turns) : [];
  if (first) yield { type: 'undo', from: session.subagent ? recordId('task', first) : first };
}

/**
 * Reads model input that has no event: messages between agents, goal context, and in legacy files the user's shell
 * commands.
 */
export function* readModelInput(session: Session, item: Json, at: number | null): Events {
  const text = extractText(item.content);
  // A task's payload can be encrypted, which leaves only the envelope.
  const mail = item.type === 'agent_message' ? text.replace(/^Message Type: (?:.*\n){1,5}?Payload:\n/, '') : '';
  if (mail.trim()) {
    const fromChild = str(item.author)?.startsWith(`${str(item.recipient)}/`) ?? !session.subagent;
    yield textNote({ id: contentId(session, 'mail', text), at }, fromChild ? 'report' : 'task', mail);
  }
  if (item.role !== 'user') return;
  yield* readGoalContext(session, text, at);
  if (text.startsWith('<subagent_notification>')) {
    const notification = text.replace(/<\/?subagent_notification>/g, '').trim();
    const report = str(obj(obj(tryParse(notification)).status).completed) ?? notification;
    const id = contentId(session, 'mail', text);
    yield { type: 'record', record: { type: 'note', kind: 'report', id, at, text: report, inUserRole: true } };
  }
  if (text.startsWith('<user_shell_command>') && !session.sawCommandEvent) yield* readUserShell(session, text, at);
}
