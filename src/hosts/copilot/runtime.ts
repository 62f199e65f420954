import fs from 'node:fs';
import path from 'node:path';
import { str, type Json } from '../../core/json.js';
import type { Environment } from '../../core/options.js';
import { userHome } from '../../io/files.js';
import { readCommonPayload } from '../hook-format.js';
import type { HookEvent, HookInput, HostRuntime } from '../runtime.js';

/**
 * Under these names, Copilot CLI sends its payloads in Claude Code's shape. Nothing fires after a compaction, and the
 * output of PreCompact is ignored.
 */
export const EVENTS: Record<string, HookEvent> = {
  SessionStart: 'session-start',
  UserPromptSubmit: 'prompt',
  PostToolUse: 'tool-end',
  PostToolUseFailure: 'tool-end',
  Stop: 'turn-end',
  SessionEnd: 'session-end',
};

export const runtime: HostRuntime = {
  name: 'copilot',
  threadVariable: 'COPILOT_AGENT_SESSION_ID',
  shellVariable: 'COPILOT_CLI',
  hooks: {
    readPayload,
    formatReply: ({ agent }) => ({ additionalContext: agent }),
    summaryMarks: ['"type":"session.compaction_complete"'],
    projectVariable: 'COPILOT_PROJECT_DIR',
  },
};

export function copilotHome(env: Environment): string {
  return env.COPILOT_HOME || path.join(userHome(env), '.copilot');
}

export function transcriptPath(home: string, id: string): string {
  return path.join(home, 'session-state', id, 'events.jsonl');
}

function readPayload(json: Json): HookInput {
  const input = readCommonPayload(json, EVENTS);
  // A subagent's hooks give its own id as the session's, and its events are in its parent's transcript.
  const session = (input.inSubagent ? str(json.parent_agent_id) : undefined) ?? input.session;
  return {
    ...input,
    event: input.inSubagent && input.event === 'prompt' ? 'subagent-start' : input.event,
    source: input.source === 'new' ? 'startup' : input.source,
    session,
    subagent: str(json.agent_id),
    // Most payloads do not name the transcript.
    transcript: session && findTranscript(session),
  };
}

/** A new session has no file at its first hook. */
function findTranscript(session: string): string | undefined {
  const file = transcriptPath(copilotHome(process.env), session);
  return fs.existsSync(file) ? file : undefined;
}
