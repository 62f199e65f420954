import path from 'node:path';
import type { RecordEvent } from '../../core/events.js';
import { isUuid, recordId } from '../../core/ids.js';
import { isObject, obj, objects, str, type Json } from '../../core/json.js';
import { parseTime } from '../../core/time.js';
import { MAX_OPEN_CALLS, pushBounded, takeFirst } from '../lines.js';
import { agentMessage, textNote, type Identity } from '../notes.js';
import { readUserText } from '../user-text.js';
import type { Chat } from './chat.js';
import { isAcknowledgement, listParts, joinText, extractUserText, stripHookContext } from './parts.js';
import { readShellCall, readUserCommand } from './shell.js';
import { readTool } from './tools.js';

/** Matches call ids made from a timestamp or at random. Any other id may recur in another chat. */
const UNIQUE_CALL = /\d{13}|[0-9a-f]{8}-[0-9a-f]{4}/;

/** A fork shares records by their UUIDs. Other ids come again in other chats: every first message has the same one. */
export function identifyMessage(chat: Chat, message: Json): Identity {
  const id = String(message.id);
  const at = parseTime(message.timestamp);
  return { id: recordId('gemini', isUuid(id) ? '' : chat.thread, id), at, externalId: id };
}

export function* readMessage(chat: Chat, message: Json, file: string): Generator<RecordEvent, void> {
  const identity = identifyMessage(chat, message);
  const parts = listParts(message.content);
  if (message.type === 'user') {
    // In a fork, what a compaction had kept has its calls and results only as parts.
    for (const part of parts) {
      const { id } = obj(part.functionResponse);
      const call = id === undefined ? undefined : takeFirst(chat.calls, (each) => each.id === id);
      if (call) yield* readCall(chat, { ...call, result: part }, identity, file);
    }
    // And a `!command` is joined to the prompt that followed it.
    const commands = parts.map(({ text }, index) => {
      const own = parts.length > 1 ? { ...identity, id: recordId(identity.id, index) } : identity;
      return readUserCommand(str(text) ?? '', own, chat.cwd);
    });
    yield* commands.filter((command) => command !== undefined);
    const words = extractUserText({ ...message, content: parts.filter((_, index) => !commands[index]) });
    if (words && chat.subagent) yield textNote(identity, 'task', words);
    else if (words) yield* readUserText(identity, words);
  } else if (message.type === 'gemini' && !isAcknowledgement(message)) {
    chat.model = str(message.model) ?? chat.model;
    const text = joinText(message.content);
    if (text.trim()) yield agentMessage(identity, text);
    for (const call of objects(message.toolCalls)) yield* readCall(chat, call, identity, file);
    if (message.toolCalls === undefined)
      pushBounded(chat.calls, MAX_OPEN_CALLS, ...parts.map((part) => part.functionCall).filter(isObject));
  }
}

function* readCall(chat: Chat, call: Json, message: Identity, file: string): Generator<RecordEvent, void> {
  const [callId = '', name = '', input] = [str(call.id), str(call.name), obj(call.args)];
  const responses = listParts(call.result).map((part) => obj(part.functionResponse));
  const response = obj((responses.find(({ id }) => id === callId) ?? responses[0])?.response);
  const result = str(response.output) ?? str(call.result);
  const output = result && stripHookContext(result);
  if (output === undefined && response.error === undefined) return;
  const identity = {
    id: recordId('gemini', UNIQUE_CALL.test(callId) ? '' : message.id, callId, name, str(input.command) ?? ''),
    at: parseTime(call.timestamp) ?? message.at,
    externalId: callId,
  };
  if (name === 'run_shell_command') {
    const cwd = chat.cwd && path.resolve(chat.cwd, str(input.dir_path ?? input.directory) ?? '');
    const base = { type: 'command' as const, ...identity, command: str(input.command) ?? '', cwd };
    return yield* readShellCall(base, output ?? str(response.error) ?? '', file);
  }
  if (output === undefined || (call.status ?? 'success') !== 'success') return;
  yield* readTool(chat, { name, input, output, display: obj(call.resultDisplay) }, identity);
}
