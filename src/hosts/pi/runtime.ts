import { formatCommonReply, HOST_PID_VARIABLE, readCommonPayload } from '../hook-format.js';
import type { HostRuntime } from '../runtime.js';

export const runtime: HostRuntime = {
  name: 'pi',
  threadVariable: 'PI_SESSION_ID',
  shellVariable: 'PI_CODING_AGENT',
  // `plugin.ts` writes the payloads.
  hooks: {
    readPayload: readCommonPayload,
    formatReply: formatCommonReply,
    pidVariable: HOST_PID_VARIABLE,
    hidesThreadFromServers: true,
  },
};
