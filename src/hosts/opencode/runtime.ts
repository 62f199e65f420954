import type { HostRuntime } from '../runtime.js';

export const runtime: HostRuntime = {
  name: 'opencode',
  threadVariable: 'OPENCODE_SESSION_ID',
  mcpThreadKey: 'ai.opencode/sessionID',
};
