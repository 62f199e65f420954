import type { Environment } from '../io/files.js';

/**
 * The variables in which hosts tell a command which thread runs it. They stand apart from the hosts' own modules, so
 * that `run` need not load any reader.
 */
const THREAD_VARIABLES = ['CODEX_THREAD_ID', 'CLAUDE_CODE_SESSION_ID', 'PI_SESSION_ID', 'OPENCODE_SESSION_ID'];

/** The ids of the threads whose agents started this process. */
export function callerIds(env: Environment): string[] {
  return THREAD_VARIABLES.flatMap((name) => env[name] || []);
}
