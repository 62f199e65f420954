import type { ImportEvent } from '../../core/events.js';
import { recordId } from '../../core/ids.js';
import { isObject, obj, objects, str, type Json } from '../../core/json.js';
import { textState } from '../../core/state.js';
import { parseTime } from '../../core/time.js';
import { MalformedRecord, pushBounded, type Events } from '../lines.js';
import { isMarker, readCopiedPart } from '../marker.js';
import { agentMessage, textNote, type Identity } from '../notes.js';
import { readUserText } from '../user-text.js';
import { FORMAT_VERSION, identify, type Session } from './session.js';
import { finishEndedShells, readShellNotice } from './shell.js';
import { readToolCall, readToolResult } from './tools.js';

/** A rewind of more turns than this is followed only in part. */
const MAX_PROMPTS = 256;

/** The events for one line. Unknown types are normal, since most of them are about the interface. */
export function* readEvent(session: Session, event: Json, file: string): Events {
  const data = obj(event.data);
  if (yield* readCopy(session, event, data)) return;
  const call = str(data.parentToolCallId);
  const agent = str(event.agentId) ?? (call && `agent-${recordId(session.thread, call).slice(0, 12)}`);
  if (agent) return yield* readSubagentEvent(session, event, agent);
  if (event.type === 'session.start') return yield* readStart(session, data, file);
  if (event.type === 'session.resume' || event.type === 'session.context_changed')
    return yield* readContext(session, obj(data.context ?? data));
  if (event.type === 'session.compaction_start') session.compaction = {};
  for (const each of readContent(session, event)) {
    if (each.type === 'record' && session.compaction) session.compaction.keptFrom ??= each.record.id;
    yield each;
  }
}

/** Collects the messages that memoryctl wrote, which end with a reply. Returns whether this event was one. */
function* readCopy(session: Session, event: Json, data: Json): Generator<ImportEvent, boolean> {
  if (isMarker(event.memoryctl)) session.copy = { marker: event.memoryctl, contents: [] };
  const { copy } = session;
  if (!copy) return false;
  const isCopied = event.memoryctl !== undefined;
  if (isCopied && event.type === 'user.message') copy.contents.push(str(data.content) ?? '');
  else {
    delete session.copy;
    yield* readCopiedPart(copy.marker, { host: 'copilot', id: session.thread }, copy.contents);
  }
  return isCopied;
}

function* readStart(session: Session, data: Json, file: string): Events {
  const context = obj(data.context);
  session.startedAt = parseTime(data.startTime);
  session.version = str(data.copilotVersion);
  yield { type: 'thread', host: 'copilot', id: session.thread, cwd: str(context.cwd) };
  yield* readContext(session, context);
  if (data.version !== FORMAT_VERSION) {
    const message = `${file}: this Copilot CLI session has format version ${JSON.stringify(data.version)}, and memoryctl knows ${FORMAT_VERSION}. What could be read was imported.`;
    yield { type: 'warning', message };
  }
}

function* readContext(session: Session, { cwd, branch }: Json): Events {
  session.cwd = str(cwd) ?? session.cwd;
  yield { type: 'thread', host: 'copilot', id: session.thread, branch: str(branch) };
}

/** A subagent's events are among its parent's, and make a thread of their own. In a fork they stay the source's. */
function* readSubagentEvent(session: Session, event: Json, agent: string): Events {
  if ((parseTime(event.timestamp) ?? Infinity) < (session.startedAt ?? 0)) return;
  const events = [...readContent(session, event, agent)];
  if (events.length === 0) return;
  yield { type: 'thread', host: 'copilot', id: agent, cwd: session.cwd, parent: session.thread };
  yield* events;
  yield { type: 'thread', host: 'copilot', id: session.thread };
}

function* readContent(session: Session, event: Json, agent?: string): Events {
  const data = obj(event.data);
  const requireIdentity = (): Identity => {
    if (typeof event.id !== 'string' || !isObject(event.data))
      throw new MalformedRecord(`the ${String(event.type)} event has no id or no data`);
    return identify(session, event);
  };
  switch (event.type) {
    case 'user.message':
      return yield* readPrompt(session, requireIdentity(), data, agent);
    case 'assistant.message':
      if (!agent) session.model = str(data.model) ?? session.model;
      if (objects(data.toolRequests).length === 0) yield* finishEndedShells(session, agent);
      return yield* readReply(requireIdentity(), data.content);
    // In autopilot, this is the agent's answer.
    case 'session.task_complete':
      return yield* readReply(requireIdentity(), data.summary);
    case 'tool.execution_start':
    case 'tool.user_requested':
      return readToolCall(session, data, event.type === 'tool.user_requested');
    case 'tool.execution_complete':
      return yield* readToolResult(session, requireIdentity(), data, agent);
    case 'system.notification':
      return readShellNotice(session, obj(data.kind));
    case 'session.compaction_complete':
      return yield* readSummary(session, requireIdentity(), data, agent);
  }
}

/** `content` is what was typed. What the model got, with hooks' context, is in `transformedContent`. */
function* readPrompt(session: Session, identity: Identity, data: Json, agent?: string): Events {
  if (typeof data.content !== 'string') throw new MalformedRecord('the user.message event has no content');
  const source = str(data.source) ?? 'user';
  const hasImage = objects(data.attachments).some(({ mimeType }) => str(mimeType)?.startsWith('image/'));
  const text = data.content.trim() ? data.content : hasImage && '[image]';
  if (!text || source.startsWith('skill-')) return;
  if (agent) {
    yield textNote(identity, 'task', text);
    return;
  }
  pushBounded(session.prompts, MAX_PROMPTS, identity.id);
  if (source === 'user' && data.isAutopilotContinuation !== true) yield* readUserText(identity, text);
  else yield textNote(identity, 'notice', text);
}

function* readReply(identity: Identity, text: unknown): Events {
  if (typeof text === 'string' && text.trim()) yield agentMessage(identity, text);
}

function* readSummary(session: Session, identity: Identity, data: Json, agent?: string): Events {
  const keptFrom = agent ? undefined : session.compaction?.keptFrom;
  if (!agent) delete session.compaction;
  if (data.success !== true || typeof data.summaryContent !== 'string') return;
  const origin = { model: str(data.behaviorModelId) ?? session.model, hostVersion: session.version };
  yield { type: 'record', record: { ...textState(data.summaryContent), ...identity, ...origin, keptFrom } };
}
