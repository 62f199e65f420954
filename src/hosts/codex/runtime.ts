import type { HostRuntime } from '../runtime.js';

export const runtime: HostRuntime = {
  name: 'codex',
  threadVariable: 'CODEX_THREAD_ID',
  mcpThreadKey: 'threadId',
  sandbox: { variables: ['CODEX_THREAD_ID'] },
  hooks: {
    losesHookOnQuit: true,
    shellTools: ['Bash'],
    // Codex does not say how a command ended.
    readShellResult: () => ({ succeeded: false }),
  },
};
