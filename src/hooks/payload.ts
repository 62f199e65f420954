import type { EndedCommand, HookCall } from '../context/hook-call.js';
import { isObject, obj, str, tryParse, type Json } from '../core/json.js';
import type { HostHooks } from '../hosts/runtime.js';

/** What a host wrote to a hook. The hosts share their field names. */
export interface Payload extends HookCall {
  /** How this host's hooks behave. */
  hooks: HostHooks;
  event: string;
  /** Of SessionStart: `startup`, `resume`, `clear` or `compact`. */
  source?: string;
  /** If true, `thread` is the subagent's parent. */
  inSubagent: boolean;
  ended?: EndedCommand;
  /** The tool's result, as the host gave it. */
  response: Json;
}

const SLOW_MS = 2000;

/** Parses a hook's input. Errors never quote it, since it can hold secrets. */
export function parsePayload(host: string, hooks: HostHooks, text: string): Payload {
  const json = tryParse(text.replace(/^\uFEFF/, ''));
  if (!isObject(json))
    throw new Error(
      `malformed payload: ${text.trim() ? `its ${text.length} characters are not a JSON object` : 'it is empty'}`,
    );
  const [event, id] = [str(json.hook_event_name), str(json.session_id) ?? ''];
  if (!event) throw new Error('malformed payload: it has no hook_event_name');
  if (!/^\w[\w.-]{0,199}$/.test(id)) throw new Error('malformed payload: it has no usable session_id');
  const isShellCall = event.startsWith('PostToolUse') && hooks.shellTools.includes(str(json.tool_name) ?? '');
  return {
    hooks,
    event,
    thread: { host, id },
    transcript: str(json.transcript_path) || undefined,
    cwd: str(json.cwd) || process.cwd(),
    source: str(json.source),
    inSubagent: Boolean(json.agent_id),
    ended: isShellCall ? readEndedCommand(json, hooks) : undefined,
    response: obj(json.tool_response),
  };
}

function readEndedCommand(json: Json, hooks: HostHooks): EndedCommand | undefined {
  const [id = '', command] = [str(json.tool_use_id), str(obj(json.tool_input).command)];
  if (command === undefined) throw new Error('malformed payload: a shell call has no tool_input.command');
  const result = hooks.readShellResult(json);
  if (!result) return undefined;
  return {
    ...result,
    id,
    command,
    output: str(json.tool_response) ?? str(obj(json.tool_response).stdout) ?? str(json.error) ?? '',
    startedAt:
      typeof json.duration_ms === 'number' ? Date.now() - process.uptime() * 1000 - json.duration_ms : undefined,
    slow: typeof json.duration_ms === 'number' && json.duration_ms >= SLOW_MS,
  };
}
