import path from 'node:path';
import { int, str } from '../core/json.js';
import { readMarkerFile, writeMarkerFile } from './marker-files.js';

/**
 * Claude Code names its session to an MCP server only when it starts it, and keeps the server through `/clear` and
 * `/resume`. So the hook records the new session under Claude Code's process id, which is the server's parent.
 */
export function noteSession(home: string, pid: number, id: string): void {
  writeMarkerFile(sessionFile(home, pid), { id, at: Date.now() });
}

/** The session that the host has changed to since this process began, if any. */
export function changedSession(home: string): string | undefined {
  // The plugin's launcher sets this where it stands between the two.
  const pid = Number(process.env.MEMORYCTL_HOST_PID) || process.ppid;
  const { id, at } = readMarkerFile(sessionFile(home, pid));
  return (int(at) ?? 0) > performance.timeOrigin ? str(id) : undefined;
}

function sessionFile(home: string, pid: number): string {
  return path.join(home, 'hooks', 'sessions', `${pid}.json`);
}
