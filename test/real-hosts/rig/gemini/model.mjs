import { serveReplies } from '../loopback.mjs';
import { say } from '../steps.mjs';

/** Serves the Gemini API from a script and returns its base URL. */
export function startModel(script) {
  let summary;
  return serveReplies((body, url) => {
    const request = {
      input: body.contents?.map(({ role, parts }) => ({ role, content: parts })),
      tools: body.tools?.flatMap((each) => each.functionDeclarations.map(({ name }) => name)),
      body,
    };
    if (url.includes(':countTokens')) return { totalTokens: 1000 };
    if (url.includes(':streamGenerateContent')) return [replyOf(script.take('main', request))];
    if (!JSON.stringify(body.systemInstruction ?? '').includes('<state_snapshot>')) return replyOf(say('Ferry'));
    // A compaction asks twice, the second time to check the first answer.
    const isCheck = summary && body.contents.at(-2)?.parts[0].text === summary.text;
    if (!isCheck) summary = script.take('compaction', request);
    return replyOf(summary);
  });
}

function replyOf({ text, call, tokens = 1000 } = say('(no step in the script)')) {
  const part = call ? { functionCall: { name: call.name ?? 'run_shell_command', args: call.input } } : { text };
  return {
    candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP', index: 0 }],
    usageMetadata: { promptTokenCount: tokens, candidatesTokenCount: 1, totalTokenCount: tokens + 1 },
  };
}
