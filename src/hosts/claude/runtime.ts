import path from 'node:path';
import { obj, str, type Json } from '../../core/json.js';
import type { Environment } from '../../core/options.js';
import { tempFolder } from '../../io/files.js';
import { formatCommonReply, readCommonCommand, readCommonPayload } from '../hook-format.js';
import type { EndedCommand, HookInput, HostRuntime } from '../runtime.js';

const SUMMARY_PROMPT = `Keep these in the summary, also where they come from an earlier summary or from a <memory> block:
- every rule, preference and correction that the user gave and has not withdrawn, in the user's own words;
- what was tried and given up, and why;
- failures that are still open, with the exact command and error;
- the commands that build and check the project, and the paths, names and values that were decided.
Leave out file contents and long outputs: they can be read or recalled again.
`;

export const runtime: HostRuntime = {
  name: 'claude',
  threadVariable: 'CLAUDE_CODE_SESSION_ID',
  shellVariable: 'CLAUDECODE',
  sandbox: { variables: ['CLAUDECODE', 'CLAUDE_CODE_SESSION_ID', 'SANDBOX_RUNTIME'], listTemps },
  hooks: {
    readPayload,
    formatReply: formatCommonReply,
    summaryPrompt: SUMMARY_PROMPT,
    savesSummaryLate: true,
    pidVariable: 'CLAUDE_PID',
    projectVariable: 'CLAUDE_PROJECT_DIR',
  },
};

function readPayload(json: Json): HookInput {
  const input = readCommonPayload(json);
  // PowerShell is used on Windows. Both tools' inputs and results have the same fields.
  const isShellCall = input.event === 'tool-end' && (json.tool_name === 'Bash' || json.tool_name === 'PowerShell');
  const agent = str(json.agent_id);
  return { ...input, subagent: agent && `agent-${agent}`, ended: isShellCall ? readCommand(json) : undefined };
}

function readCommand(json: Json): EndedCommand | undefined {
  const response = obj(json.tool_response);
  if (response.backgroundTaskId || response.interrupted || response.isImage || json.is_interrupt) return undefined;
  return readCommonCommand(json, {
    // Claude Code reports grep's status 1 as success, with an interpretation.
    succeeded: json.hook_event_name === 'PostToolUse' && 'stdout' in response && !response.returnCodeInterpretation,
    outputFile: str(response.persistedOutputPath),
  });
}

function listTemps(env: Environment): string[] {
  const parents = [env.CLAUDE_CODE_TMPDIR, tempFolder(env), process.platform === 'darwin' ? '/tmp' : undefined];
  return parents.flatMap((parent) => (parent ? path.join(parent, `claude-${process.getuid?.() ?? 0}`) : []));
}
