import type { ImportEvent } from '../../core/events.js';
import { recordId } from '../../core/ids.js';
import { isObject, obj, objects, str, extractText, type Json } from '../../core/json.js';
import { textState } from '../../core/state.js';
import { parseTime } from '../../core/time.js';
import { MalformedRecord, type Events } from '../lines.js';
import { readCopiedPart, isMarker, type CopiedPart } from '../marker.js';
import { agentMessage, type Identity } from '../notes.js';
import { readBranch, readPullRequest, readTitle } from './facts.js';
import { readGoalStatus } from './plans.js';
import { readPrompt } from './prompts.js';
import type { Session } from './session.js';
import { readToolCall, readToolResult } from './tools.js';
import { addCompaction, addLink, addReply, addWork, newTree, moveToLeaf } from './tree.js';

const SUMMARY_OPENING = 'This session is being continued from a previous conversation that ran out of context.';

/** The events for one line of a transcript. Unknown types are normal, since the format keeps growing. */
export function* readLine(session: Session, record: Json): Events {
  if (!session.begun && isObject(record.message ?? record.compactMetadata)) yield* begin(session, record);
  if (session.warmup) return;
  if (isMarker(record.memoryctl)) session.copy = { marker: record.memoryctl, contents: [] };
  if (session.copy && isObject(record.message) && (yield* readCopy(session, session.copy, record))) return;
  if (record.isSidechain === true && !session.subagent) return yield* readInlineSubagent(session, record);
  session.slug = str(record.slug) ?? session.slug;
  yield* readBranch(session, record);
  yield* readRecord(session, record);
}

function* begin(session: Session, record: Json): Events {
  session.begun = true;
  session.forked = record.subtype === 'compact_boundary';
  session.lacksStart = session.forked;
  session.warmup = session.subagent && extractText(obj(record.message).content) === 'Warmup';
  const parent = session.subagent ? (str(record.sessionId) ?? '') : undefined;
  yield { type: 'thread', host: 'claude', id: session.thread, cwd: str(record.cwd), parent };
}

/** Collects the messages that memoryctl wrote, which end with a reply. Returns whether this record was one. */
function* readCopy(session: Session, { marker, contents }: CopiedPart, record: Json): Generator<ImportEvent, boolean> {
  const copied = record.memoryctl !== undefined;
  if (copied && record.type === 'user') contents.push(extractText(obj(record.message).content));
  else {
    delete session.copy;
    session.tree.compacted = true;
    yield* readCopiedPart(marker, { host: 'claude', id: session.thread }, contents);
  }
  return copied;
}

/** Version 1.0 writes its subagents into the parent's file. Together they make one thread of their own. */
function* readInlineSubagent(session: Session, record: Json): Events {
  const id = `agent-${recordId(session.thread).slice(0, 12)}`;
  const events = [...readRecord({ ...session, thread: id, subagent: true, forked: false, tree: newTree() }, record)];
  if (events.length === 0) return;
  yield { type: 'thread', host: 'claude', id, cwd: str(record.cwd), parent: session.thread };
  yield* events;
  yield { type: 'thread', host: 'claude', id: session.thread };
}

function* readRecord(session: Session, record: Json): Events {
  const { type, uuid } = record;
  if (type === 'last-prompt') return yield* moveToLeaf(session.tree, record.leafUuid);
  if (type === 'custom-title' || type === 'ai-title') return yield* readTitle(session, record);
  if (type === 'pr-link') return yield* readPullRequest(session, record);
  if (type === 'user' || type === 'assistant') {
    if (typeof uuid !== 'string') throw new MalformedRecord(`the ${type} record has no uuid`);
    if (obj(record.message).content === undefined) throw new MalformedRecord(`the ${type} record has no message`);
  }
  if (typeof uuid !== 'string') return;
  // Real uuids are unique everywhere, which is how forks share records. Hand-written ones may not be.
  const id = uuid.length >= 32 ? recordId('claude', uuid) : recordId('claude', session.thread, uuid);
  const identity = { id, at: parseTime(record.timestamp), externalId: uuid };
  const attachment = obj(record.attachment);
  if (type === 'assistant') yield* readAssistant(session, record, identity, uuid);
  else if (type === 'user') yield* readUser(session, record, identity, uuid);
  else if (attachment.type === 'queued_command') {
    yield* readPrompt(session, { ...record, ...attachment, uuid }, attachment.prompt, identity);
  } else if (record.subtype === 'compact_boundary') {
    const tail = str(obj(obj(record.compactMetadata).preservedSegment).tailUuid);
    yield* addCompaction(session.tree, uuid, record.logicalParentUuid, tail);
  } else {
    // A late system record can name a parent in a turn that ended long ago, so its parent is ignored.
    addLink(session.tree, uuid, type === 'system' ? undefined : record.parentUuid);
    if (attachment.type === 'goal_status') yield* readGoalStatus(session, identity, attachment);
  }
}

function* readAssistant(session: Session, record: Json, identity: Identity, uuid: string): Events {
  const message = obj(record.message);
  if (message.model === '<synthetic>' || record.isApiErrorMessage === true)
    return addLink(session.tree, uuid, record.parentUuid);
  yield* addReply(session.tree, uuid, record.parentUuid);
  session.model = str(message.model) ?? session.model;
  const text = extractText(message.content);
  if (text.trim()) yield agentMessage(identity, text);
  for (const { type, id, name, input } of objects(message.content)) {
    if (type !== 'tool_use' || typeof id !== 'string' || typeof name !== 'string') continue;
    yield* readToolCall(session, { id, name, input: obj(input), cwd: str(record.cwd) }, identity);
  }
}

function* readUser(session: Session, record: Json, identity: Identity, uuid: string): Events {
  const { content } = obj(record.message);
  const results = objects(content).filter((block) => block.type === 'tool_result');
  const text = extractText(content);
  // Early versions did not flag their summaries.
  const isSummary =
    record.isCompactSummary === true || (record.origin === undefined && text.startsWith(SUMMARY_OPENING));
  if (isSummary || results.length > 0) yield* addWork(session.tree, uuid);
  for (const result of results) yield* readToolResult(session, record, result, identity.at);
  if (!isSummary) {
    if (results.length === 0) yield* readPrompt(session, record, content, identity);
    // Text beside a tool result was typed in the middle of a turn, so it is not a rewind.
    else if (text) yield* readPrompt(session, { ...record, parentUuid: undefined }, text, identity);
    return;
  }

  const { direction } = obj(record.summarizeMetadata);
  const covers = direction === 'from' ? 'tail' : direction === 'up_to' ? 'head' : 'all';
  const origin = { model: session.model, hostVersion: str(record.version) };
  yield { type: 'record', record: { ...textState(text), ...identity, ...origin, covers } };
  if (session.forked) yield { type: 'inherit', record: identity.id };
  session.forked = false;
}
