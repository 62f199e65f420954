import { once } from 'node:events';
import readline from 'node:readline';
import { text } from 'node:stream/consumers';

// The streaming form of `claude -p` lets the caller stand in for the user when the agent asks a question.
const STREAMING = ['-p', '--verbose', '--input-format', 'stream-json', '--output-format', 'stream-json'];
const PERMISSIONS = ['--permission-mode', 'default', '--permission-prompt-tool', 'stdio'];

/** Runs `claude -p` for a prompt, or several in turn, as a user who approves every tool call and gives `answers` to questions. */
export async function sendPrompt(account, args, prompt, answers) {
  const child = account.spawn('claude', [...STREAMING, ...PERMISSIONS, ...args]);
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  const prompts = [prompt].flat();
  const sendNext = () => send({ type: 'user', message: { role: 'user', content: prompts.shift() } });
  let result;
  readline.createInterface(child.stdout).on('line', (line) => {
    const message = JSON.parse(line);
    if (message.type === 'control_request') send(approval(message, answers));
    if (message.type === 'result') {
      result = message;
      if (prompts.length > 0) sendNext();
      else child.stdin.end();
    }
  });
  sendNext();

  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  if (code !== 0 || result?.is_error !== false) {
    throw new Error(`claude ${args.join(' ')} exited with ${code}\n${JSON.stringify(result)}\n${stderr}`);
  }
}

function approval({ request_id, request }, answers) {
  const updatedInput = request.tool_name === 'AskUserQuestion' ? { ...request.input, answers } : request.input;
  return {
    type: 'control_response',
    response: { subtype: 'success', request_id, response: { behavior: 'allow', updatedInput } },
  };
}
