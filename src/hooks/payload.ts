import type { EndedCommand, HookCall } from '../app/hook-jobs/types.js';
import { isObject, obj, str, tryParse, type Json } from '../core/json.js';

/** What Claude Code or Codex wrote to a hook. The two share their field names. */
export interface Payload extends HookCall {
  event: string;
  /** Of SessionStart: `startup`, `resume`, `clear` or `compact`. */
  source?: string;
  /** The thread named is then the parent's. */
  inSubagent: boolean;
  ended?: EndedCommand;
  /** The tool's result, as the host gave it. */
  response: Json;
}

const SLOW_MS = 2000;
/** Claude Code has the second on Windows. Their inputs and results have the same fields. */
const SHELL_TOOLS: unknown[] = ['Bash', 'PowerShell'];

/** Its errors never quote the payload, which can hold secrets. */
export function parsePayload(host: string, text: string): Payload {
  const json = tryParse(text.replace(/^\uFEFF/, ''));
  if (!isObject(json))
    throw new Error(
      `malformed payload: ${text.trim() ? `its ${text.length} characters are not a JSON object` : 'it is empty'}`,
    );
  const [event, id] = [str(json.hook_event_name), str(json.session_id) ?? ''];
  if (!event) throw new Error('malformed payload: it has no hook_event_name');
  if (!/^\w[\w.-]{0,199}$/.test(id)) throw new Error('malformed payload: it has no usable session_id');
  return {
    event,
    thread: { host, id },
    transcript: str(json.transcript_path) || undefined,
    cwd: str(json.cwd) || process.cwd(),
    source: str(json.source),
    inSubagent: Boolean(json.agent_id),
    ended: event.startsWith('PostToolUse') && SHELL_TOOLS.includes(json.tool_name) ? endedIn(json) : undefined,
    response: obj(json.tool_response),
  };
}

function endedIn(json: Json): EndedCommand | undefined {
  const [id = '', command] = [str(json.tool_use_id), str(obj(json.tool_input).command)];
  if (command === undefined) throw new Error('malformed payload: a shell call has no tool_input.command');
  const response = obj(json.tool_response);
  if (response.backgroundTaskId || response.interrupted || response.isImage || json.is_interrupt) return undefined;
  return {
    id,
    command,
    output: str(json.tool_response) ?? str(response.stdout) ?? str(json.error) ?? '',
    outputFile: str(response.persistedOutputPath),
    startedAt:
      typeof json.duration_ms === 'number' ? Date.now() - process.uptime() * 1000 - json.duration_ms : undefined,
    slow: typeof json.duration_ms === 'number' && json.duration_ms >= SLOW_MS,
    // Codex does not say how a command ended, and Claude Code passes off grep's status 1 as success.
    succeeded: json.hook_event_name === 'PostToolUse' && 'stdout' in response && !response.returnCodeInterpretation,
  };
}
