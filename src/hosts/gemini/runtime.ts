import fs from 'node:fs';
import path from 'node:path';
import { obj, type Json } from '../../core/json.js';
import { listFilesBelow } from '../../io/files.js';
import { formatCommonReply, HOST_PID_VARIABLE, readCommonPayload } from '../hook-format.js';
import type { HookEvent, HookInput, HostRuntime } from '../runtime.js';

/** The reply that Gemini CLI puts after a summary. */
export const ACKNOWLEDGEMENT = 'Got it. Thanks for the additional context!';

/** A chat that has no reply yet is smaller than this. */
const MAX_NEW_CHAT_BYTES = 1 << 20;
/** A reply, or a frame that a hook gave. */
const BEGUN = /"type": ?"gemini"|<hook_context>&lt;memory /;

/** PreCompress is of no use: it comes before every model request, and its context reaches nobody. */
export const EVENTS: Record<string, HookEvent> = {
  SessionStart: 'session-start',
  BeforeAgent: 'prompt',
  AfterTool: 'tool-end',
  AfterAgent: 'turn-end',
  SessionEnd: 'session-end',
};

export const runtime: HostRuntime = {
  name: 'gemini',
  // Gemini CLI sets it for hooks, but not for the agent's commands.
  threadVariable: 'GEMINI_SESSION_ID',
  shellVariable: 'GEMINI_CLI',
  hooks: {
    readPayload,
    formatReply: formatCommonReply,
    summaryMarks: ['<state_snapshot>', ACKNOWLEDGEMENT],
    pidVariable: HOST_PID_VARIABLE,
    hidesThreadFromServers: true,
    projectVariable: 'GEMINI_PROJECT_DIR',
  },
};

function readPayload(json: Json): HookInput {
  const input = readCommonPayload(json, EVENTS);
  // With -p, SessionStart's context is put in front of the prompt, and a resume then drops both. So that event only
  // starts an import, and the first prompt stands for the start.
  if (input.event === 'session-start') return { ...input, source: undefined };
  if (input.event === 'prompt' && isNewChat(input)) return { ...input, event: 'session-start', source: 'startup' };
  if (input.event !== 'tool-end') return input;
  // If a tool fails, the model gets only its error, without the hook's context.
  if (obj(json.tool_response).error) return { ...input, event: undefined };
  return { ...input, inSubagent: json.tool_name !== 'invoke_agent' && isSubagentRunning(input) };
}

function isNewChat({ transcript }: HookInput): boolean {
  if (!transcript) return false;
  const size = fs.statSync(transcript, { throwIfNoEntry: false })?.size ?? 0;
  return size === 0 || (size < MAX_NEW_CHAT_BYTES && !BEGUN.test(fs.readFileSync(transcript, 'latin1')));
}

/** A subagent's payload looks like its parent's. But while it runs, its chat is newer than the parent's. */
function isSubagentRunning({ transcript, session }: HookInput): boolean {
  if (!transcript || !session) return false;
  const changedAt = (file: string): number => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const chats = listFilesBelow(path.join(path.dirname(transcript), session), 0);
  return chats.some((chat) => changedAt(chat) > changedAt(transcript));
}
