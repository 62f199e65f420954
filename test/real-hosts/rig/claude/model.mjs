import { randomId, serveEvents } from '../loopback.mjs';
import { say } from './steps.mjs';

/** Serves the Messages API from a script and returns its base URL. */
export function startModel(script) {
  return serveEvents('/v1/messages', (body) => {
    // A request with no tools is a chore of the host's, such as naming the session.
    const step = body.tools?.length ? script.take(laneOf(body), { input: body.messages, body }) : say('ferry');
    return streamOf(step ?? say('(no step in the script)'), body.model);
  });
}

function laneOf({ system, messages }) {
  const prompt = JSON.stringify(messages.findLast(({ role }) => role === 'user'));
  if (prompt.includes('create a detailed summary')) return 'compaction';
  return JSON.stringify(system).includes('cc_is_subagent=true') ? 'subagent' : 'main';
}

function streamOf({ block, tokens = 1000 }, model) {
  const usage = { input_tokens: tokens, output_tokens: 1 };
  const [opening, delta, stopReason] =
    block.type === 'text'
      ? [{ ...block, text: '' }, { type: 'text_delta', text: block.text }, 'end_turn']
      : [{ ...block, input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }, 'tool_use'];
  const message = { id: randomId('msg'), type: 'message', role: 'assistant', model, content: [], usage };
  return [
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block: opening },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: stopReason }, usage },
    { type: 'message_stop' },
  ];
}
