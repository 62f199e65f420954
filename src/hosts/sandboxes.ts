/** The hosts' own sandboxes, which close the store to a command but leave it a temporary folder that is seen outside. */
import path from 'node:path';
import { tempOf, type Environment } from '../io/files.js';

const HOST_VARIABLES = ['CODEX_THREAD_ID', 'CLAUDECODE', 'CLAUDE_CODE_SESSION_ID', 'SANDBOX_RUNTIME'];

/** Whether such a host started this process. Another sandbox's temporary folder may vanish with the command. */
export function hasLastingTemp(env: Environment): boolean {
  return HOST_VARIABLES.some((name) => env[name] !== undefined);
}

/** The temporary folders that a sandboxed command may have had. Codex keeps the user's; Claude Code gives its own. */
export function listSandboxTemps(env: Environment): string[] {
  const parents = [env.CLAUDE_CODE_TMPDIR, tempOf(env), process.platform === 'darwin' ? '/tmp' : undefined];
  const claude = parents.flatMap((parent) => (parent ? path.join(parent, `claude-${process.getuid?.() ?? 0}`) : []));
  return [...new Set([tempOf(env), ...claude])];
}
