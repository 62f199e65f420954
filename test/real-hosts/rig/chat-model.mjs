import { randomId, serveReplies } from './loopback.mjs';
import { say } from './steps.mjs';

/** What a host calls its shell tool, and how its request for a summary is told from the others. */
const USUAL_DIALECT = { shell: 'bash', isCompaction: () => false };

/**
 * Serves the Chat Completions API from a script and returns its base URL. A request with no tools is a compaction,
 * unless `chore(body)` knows the answer to it.
 */
export async function startChatModel(script, chore, { shell, isCompaction } = USUAL_DIALECT) {
  const url = await serveReplies((body) => {
    const lane = body.tools?.length && !isCompaction(body) ? 'main' : 'compaction';
    const tools = body.tools?.map((each) => each.function.name);
    const step = (lane === 'compaction' && chore(body)) || script.take(lane, { input: body.messages, tools, body });
    return streamOf(step ?? say('(no step in the script)'), body.model, shell);
  });
  return `${url}/v1`;
}

function streamOf({ text, call, tokens = 1000 }, model, shell) {
  const chunk = (choice, more) => ({ id: 'chat', object: 'chat.completion.chunk', model, choices: [choice], ...more });
  const called = call && { name: call.name ?? shell, arguments: JSON.stringify(call.input) };
  const delta = call
    ? { tool_calls: [{ index: 0, id: randomId('call'), type: 'function', function: called }] }
    : { content: text };
  const usage = { prompt_tokens: tokens, completion_tokens: 1, total_tokens: tokens + 1 };
  return [
    chunk({ index: 0, delta: { role: 'assistant', ...delta } }),
    chunk({ index: 0, delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }, { usage }),
    '[DONE]',
  ];
}
