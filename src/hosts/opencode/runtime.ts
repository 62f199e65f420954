import { formatCommonReply, readCommonPayload } from '../hook-format.js';
import type { HostRuntime } from '../runtime.js';

export const runtime: HostRuntime = {
  name: 'opencode',
  threadVariable: 'OPENCODE_SESSION_ID',
  shellVariable: 'OPENCODE',
  mcpThreadKey: 'ai.opencode/sessionID',
  // `plugin-hooks.ts` writes the payloads.
  hooks: { readPayload: readCommonPayload, formatReply: formatCommonReply },
};
