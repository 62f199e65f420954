/** The format of hooks that began in Claude Code. Other hosts use it with changes, and so do our plugins for them. */
import { obj, str, type Json } from '../core/json.js';
import type { EndedCommand, HookEvent, HookInput, HookReply } from './runtime.js';

/** Where a host does not tell its hooks its process id, our plugin or command line sets this. */
export const HOST_PID_VARIABLE = 'MEMORYCTL_HOST_PID';

/** The first hook in a long thread imports all of it. */
export const HOOK_TIMEOUT_SECONDS = 30;

const SLOW_MS = 2000;

const EVENTS: Record<string, HookEvent> = {
  SessionStart: 'session-start',
  SubagentStart: 'subagent-start',
  UserPromptSubmit: 'prompt',
  PostToolUse: 'tool-end',
  PostToolUseFailure: 'tool-end',
  PreCompact: 'before-compaction',
  Stop: 'turn-end',
  SubagentStop: 'turn-end',
  SessionEnd: 'session-end',
};

/** `events` maps the host's names for its events. Errors never quote the payload, since it can hold secrets. */
export function readCommonPayload(json: Json, events = EVENTS): HookInput {
  const [name, source] = [str(json.hook_event_name), str(json.source)];
  if (!name) throw new Error('malformed payload: it has no hook_event_name');
  const event = Object.hasOwn(events, name) ? events[name] : undefined;
  return {
    event: event === 'session-start' && source === 'compact' ? 'compacted' : event,
    source,
    session: str(json.session_id),
    transcript: str(json.transcript_path),
    cwd: str(json.cwd),
    inSubagent: Boolean(json.agent_id),
  };
}

/** The command of a shell tool's payload. `result` is how it ended, which hosts say in different ways. */
export function readCommonCommand(json: Json, result: Pick<EndedCommand, 'succeeded' | 'outputFile'>): EndedCommand {
  const command = str(obj(json.tool_input).command);
  if (command === undefined) throw new Error('malformed payload: a shell call has no tool_input.command');
  const took = typeof json.duration_ms === 'number' ? json.duration_ms : undefined;
  return {
    ...result,
    id: str(json.tool_use_id) ?? '',
    command,
    output: str(json.tool_response) ?? str(obj(json.tool_response).stdout) ?? str(json.error) ?? '',
    startedAt: took === undefined ? undefined : Date.now() - process.uptime() * 1000 - took,
    slow: took !== undefined && took >= SLOW_MS,
  };
}

export function formatCommonReply({ agent, user, output }: HookReply, json: Json): Json {
  const stderr = obj(json.tool_response).stderr ?? '';
  const hookSpecificOutput = {
    hookEventName: json.hook_event_name,
    additionalContext: agent,
    updatedToolOutput: output && { stdout: output, stderr, interrupted: false },
  };
  return { ...((agent || output) && { hookSpecificOutput }), systemMessage: user };
}
