import { str, extractText, type Json } from '../../core/json.js';
import { HOST_CONTEXT } from './user-text.js';

/** Whether this is the header of the oldest rollout format, which has no `{type, payload}` envelopes and no events. */
export function isEarlyHeader(line: Json): boolean {
  return (
    line.type === undefined &&
    typeof line.id === 'string' &&
    typeof line.timestamp === 'string' &&
    'instructions' in line
  );
}

/** Converts a line of the oldest format to the current one. Only the header has a time. */
export function addEnvelope(line: Json, timestamp: string): Json {
  if (isEarlyHeader(line)) return { timestamp, type: 'session_meta', payload: line };
  if (line.type !== 'message') return { timestamp, type: 'response_item', payload: line };
  const message = extractText(line.content);
  if (line.role === 'user' && HOST_CONTEXT.test(message.trimStart()))
    return { type: 'turn_context', payload: { cwd: earlyCwd(line) } };
  const type = { user: 'user_message', assistant: 'agent_message' }[str(line.role) ?? ''];
  return { timestamp, type: 'event_msg', payload: { type, message } };
}

/** The oldest format has the working directory only in the context message for the model. */
export function earlyCwd(line: Json): string | undefined {
  const text = extractText(line.content);
  return HOST_CONTEXT.test(text.trimStart())
    ? /<cwd>(.*?)<\/cwd>|working directory: (.*)/.exec(text)?.slice(1).find(Boolean)
    : undefined;
}
