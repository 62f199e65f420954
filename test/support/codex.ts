import { jsonl } from './home.js';

export const THREAD = '01990000-0000-7000-8000-0000000000c0';
const PREFIX = 'Another language model started to solve this problem and produced a summary. Here it is:';

let clock = Date.UTC(2026, 7, 19);
function tick() {
  clock += 1000;
  return new Date(clock).toISOString();
}

export const line = (type, payload) => ({ timestamp: tick(), type, payload });
export const event = (type, fields = {}) => line('event_msg', { type, ...fields });
export const item = (type, fields) => line('response_item', { type, ...fields });

export const meta = (cwd, more = {}) =>
  line('session_meta', { id: THREAD, cwd, cli_version: '0.150.0', source: 'cli', model_provider: 'openai', ...more });
export const typed = (message) => event('user_message', { message });
export const replied = (message) => event('agent_message', { message });
export const opaque = (encrypted_content, more = {}) =>
  line('compacted', { message: '', replacement_history: [{ type: 'compaction', encrypted_content }], ...more });
export const text = (body) => line('compacted', { message: `${PREFIX}\n${body}` });
export const call = (call_id, name, args, output) => [
  item('function_call', { call_id, name, arguments: JSON.stringify(args) }),
  item('function_call_output', { call_id, output }),
];
export const exec = (id, cmd, code, output = '') =>
  call(
    id,
    'exec_command',
    { cmd },
    `Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code ${code}\nOutput:\n${output}`,
  );
export const cell = (call_id, input, printed, status = 'completed') => [
  item('custom_tool_call', { call_id, name: 'exec', input }),
  item('custom_tool_call_output', { call_id, output: cellOutput(printed, status) }),
];
export const cellOutput = (printed, status = 'completed') =>
  [`Script ${status}\nWall time 0.1 seconds\nOutput:\n`, ...printed].map((each) => ({
    type: 'input_text',
    text: each,
  }));

export const rolloutName = (id = THREAD) => `codex/sessions/2026/08/19/rollout-2026-08-19T00-00-00-${id}.jsonl`;

/** Writes a rollout that was started in the home's project. */
export const writeRollout = (home, lines, id = THREAD, more = {}) =>
  home.write(rolloutName(id), jsonl([meta(home.cwd, { id, ...more }), ...lines.flat()]));
