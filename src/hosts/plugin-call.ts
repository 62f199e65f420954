/** How our plugins, which run inside a host's own process, call `memoryctl hook`. Nothing here throws. */
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import { obj, str, tryParse } from '../core/json.js';
import { HOOK_TIMEOUT_SECONDS, HOST_PID_VARIABLE } from './hook-format.js';
import type { HookReply } from './runtime.js';

/** The program that answers hooks. The host's own runtime may not be Node, or not one that SQLite was built for. */
export interface HookCommand {
  command: string;
  args: string[];
}

/** A payload in the format of `hook-format.ts`. */
export interface PluginPayload {
  hook_event_name: 'SessionStart' | 'SubagentStart' | 'UserPromptSubmit' | 'Stop';
  source?: 'startup' | 'compact';
  session_id: string;
  agent_id?: string;
  transcript_path?: string;
  cwd: string;
}

/** A hook that fails or takes too long gives an empty reply. */
export function callHook({ command, args }: HookCommand, payload: PluginPayload): Promise<HookReply> {
  const options = {
    // The agent may have removed its folder.
    cwd: fs.existsSync(payload.cwd) ? payload.cwd : os.tmpdir(),
    env: { ...process.env, [HOST_PID_VARIABLE]: String(process.pid) },
    timeout: HOOK_TIMEOUT_SECONDS * 1000,
    windowsHide: true,
  };
  return new Promise<HookReply>((resolve) => {
    const child = execFile(command, args, options, (_error, stdout) => {
      const { hookSpecificOutput, systemMessage } = obj(tryParse(stdout));
      resolve({ agent: str(obj(hookSpecificOutput).additionalContext), user: str(systemMessage) });
    });
    child.stdin?.on('error', () => {}).end(JSON.stringify(payload));
  }).catch(() => ({}));
}

/** Wraps a handler of a host's event. In OpenCode, an error in one would end the agent's turn. */
export function neverFailing<Args extends unknown[], Result>(
  handler: (...args: Args) => Result | Promise<Result>,
): (...args: Args) => Promise<Result | undefined> {
  return async (...args) => {
    try {
      return await handler(...args);
    } catch {
      return undefined;
    }
  };
}
