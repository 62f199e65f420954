import { randomId, serveEvents } from '../loopback.mjs';
import { say } from './steps.mjs';

/** Serves the Responses API from a script and returns its base URL. */
export async function startModel(script) {
  const origin = await serveEvents('/v1/responses', (body) => {
    // The terminal interface asks for a thread's title, in a format of its own.
    const isTitle = body.text?.format?.schema?.properties?.title !== undefined;
    const taken = isTitle ? say('{"title":"ferry"}') : script.take(laneOf(body), { input: body.input, body });
    const step = taken ?? say('(no step in the script)');
    const id = randomId('resp');
    const tokens = step.tokens ?? 1000;
    const usage = { input_tokens: tokens, output_tokens: 0, total_tokens: tokens };
    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item: step.item(body) },
      { type: 'response.completed', response: { id, usage } },
    ];
  });
  return `${origin}/v1`;
}

function laneOf(body) {
  if (body.input.at(-1).type === 'compaction_trigger') return 'compaction';
  return body.client_metadata?.['x-openai-subagent'] ? 'subagent' : 'main';
}
