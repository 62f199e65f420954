import type { Json } from '../../core/json.js';
import { formatCommonReply, readCommonCommand, readCommonPayload } from '../hook-format.js';
import type { HookInput, HostRuntime } from '../runtime.js';

export const runtime: HostRuntime = {
  name: 'codex',
  threadVariable: 'CODEX_THREAD_ID',
  mcpThreadKey: 'threadId',
  sandbox: { variables: ['CODEX_THREAD_ID'] },
  hooks: { readPayload, formatReply: formatCommonReply, losesHookOnQuit: true },
};

function readPayload(json: Json): HookInput {
  const input = readCommonPayload(json);
  const isShellCall = input.event === 'tool-end' && json.tool_name === 'Bash';
  // Codex does not say how a command ended.
  return { ...input, ended: isShellCall ? readCommonCommand(json, { succeeded: false }) : undefined };
}
