import { isUuid } from '../../core/ids.js';
import { int, isObject, obj, str, extractText, type Json } from '../../core/json.js';
import { isCompactionItem } from '../../core/state.js';
import { parseTime } from '../../core/time.js';
import { MalformedRecord, type Events } from '../lines.js';
import { readCall, readCallOutput } from './calls.js';
import { readClone } from './clone.js';
import { closeScriptCommands, readCommandEvent } from './commands.js';
import { addEnvelope, isEarlyHeader } from './early.js';
import { clearGoal, readGoal, readProposedPlan } from './goals.js';
import { readDynamicToolEvent, readEditEvent, readToolEvent, readWebSearch } from './tools.js';
import { readInjectedList, readLooseState } from './injection.js';
import { readModelInput, readMessage, readRollback, userText } from './messages.js';
import { enterScope, type Session } from './session.js';
import { readCompacted } from './states.js';

/** The events for one line of a rollout. Unknown types are normal, since the format keeps growing. */
export function* readLine(session: Session, given: Json, line: number): Events {
  if (isEarlyHeader(given)) session.earlyAt = str(given.timestamp);
  const record = session.earlyAt && !('payload' in given) ? addEnvelope(given, session.earlyAt) : given;
  const { type, payload } = record;
  if (type !== 'session_meta' && type !== 'response_item' && type !== 'event_msg' && type !== 'compacted') {
    if (type === 'turn_context') yield* readTurnContext(session, obj(payload));
    return;
  }
  if (!isObject(payload)) throw new MalformedRecord(`the ${type} record has no payload`);
  if (type === 'session_meta') return yield* readMeta(session, payload, line);
  if ((int(record.ordinal) ?? Infinity) < session.ownFrom) return;
  const at = parseTime(record.timestamp);
  if (type === 'compacted') yield* readClone(session, payload) ?? [readCompacted(session, payload, at)];
  else if (type === 'event_msg') yield* readEvent(session, payload, at);
  else yield* readItem(session, payload, at);
}

function* readMeta(session: Session, meta: Json, line: number): Events {
  enterScope(session, str(meta.id) ?? session.thread);
  if (session.described && line > 1) return;
  const spawn = obj(obj(obj(meta.source).subagent).thread_spawn);
  session.described = true;
  session.subagent = meta.thread_source === 'subagent' || obj(meta.source).subagent !== undefined;
  session.ownFrom = int(meta.subagent_history_start_ordinal) ?? 0;
  session.paginated = meta.history_mode === 'paginated';
  session.cwd = str(meta.cwd);
  session.provider = str(meta.model_provider);
  session.version = str(meta.cli_version);
  const parent = str(meta.parent_thread_id) ?? str(spawn.parent_thread_id) ?? str(meta.session_id) ?? '';
  session.automated = !session.subagent && session.prompts.length === 0 && isProgramStart(meta);
  const { thread: id, cwd, provider, automated } = session;
  const facts = { cwd, provider, automated, branch: str(obj(meta.git).branch) };
  yield { type: 'thread', host: 'codex', id, ...facts, parent: session.subagent ? parent : undefined };
}

/** `codex exec`, which the SDK runs too, Codex as an MCP server, a scheduled run, or Codex's plugin for Claude Code. */
function isProgramStart({ source, thread_source: reason, originator }: Json): boolean {
  return source === 'exec' || source === 'mcp' || reason === 'automation' || originator === 'Claude Code';
}

function* readTurnContext(session: Session, context: Json): Events {
  // The first line may be damaged, or too old to name the folder.
  if (session.cwd === undefined) yield { type: 'thread', host: 'codex', id: session.thread, cwd: str(context.cwd) };
  session.echoes = 0; // a real turn has begun
  session.cwd = str(context.cwd) ?? session.cwd;
  session.model = str(context.model);
  session.compHash = str(context.comp_hash);
}

function* readEvent(session: Session, event: Json, at: number | null): Events {
  switch (event.type) {
    case 'task_started':
    case 'turn_started':
      if (typeof event.turn_id === 'string' && isUuid(event.turn_id)) enterScope(session, event.turn_id);
      return;
    case 'task_complete':
      return yield* closeScriptCommands(session);
    case 'user_message':
      if ((event.kind ?? 'plain') !== 'plain') return; // for a few versions, context had events too
      if (typeof event.message !== 'string') throw new MalformedRecord('the user_message event has no message');
      return yield* readMessage(session, { role: 'user', text: userText(event.message, event), event: 'legacy', at });
    case 'agent_message':
      return yield* readMessage(session, { role: 'assistant', text: str(event.message) ?? '', event: 'legacy', at });
    case 'thread_goal_updated':
      return yield* readGoal(session, obj(event.goal), at);
    case 'thread_goal_cleared':
      return yield* clearGoal(session, at);
    case 'thread_rolled_back':
      return yield* readRollback(session, int(event.num_turns) ?? 0);
    case 'exec_command_end':
      return yield* readCommandEvent(session, { ...event, id: event.call_id }, at);
    case 'patch_apply_end':
      return yield* readEditEvent(session, { ...event, id: event.call_id }, at);
    case 'mcp_tool_call_end': {
      const call = { ...obj(event.invocation), id: event.call_id, result: obj(event.result).Ok };
      return yield* readToolEvent(session, call, at);
    }
    case 'dynamic_tool_call_response':
      return yield* readDynamicToolEvent(session, { ...event, id: event.call_id }, at);
    case 'item_completed':
      return yield* readCompletedItem(session, obj(event.item), at);
  }
}

function* readCompletedItem(session: Session, item: Json, at: number | null): Events {
  const message = { event: 'item', at, externalId: str(item.id) };
  switch (item.type) {
    case 'UserMessage': {
      const text = userText(extractText(item.content, ''), item);
      return yield* readMessage(session, { ...message, role: 'user', text });
    }
    case 'AgentMessage':
      return yield* readMessage(session, { ...message, role: 'assistant', text: extractText(item.content, '') });
    case 'CommandExecution':
      return yield* readCommandEvent(session, item, at);
    case 'FileChange':
      return yield* readEditEvent(session, item, at);
    case 'McpToolCall':
      return yield* readToolEvent(session, item, at);
    case 'DynamicToolCall':
      return yield* readDynamicToolEvent(session, item, at);
    case 'Plan':
      if (typeof item.text === 'string') yield* readProposedPlan(session, item.text, at);
  }
}

function* readItem(session: Session, item: Json, at: number | null): Events {
  switch (item.type) {
    case 'function_call':
    case 'custom_tool_call':
    case 'local_shell_call':
      return readCall(session, item, at);
    case 'function_call_output':
    case 'custom_tool_call_output':
      return yield* readCallOutput(session, item, at);
    case 'web_search_call':
      return yield* readWebSearch(session, obj(item.action), at);
    case 'agent_message':
    case 'message':
      return yield* (item.role === 'developer' ? readInjectedList : readModelInput)(session, item, at);
    default:
      if (isCompactionItem(item)) yield* readLooseState(session, item, at);
  }
}
