import path from 'node:path';
import { int, str } from '../core/json.js';
import type { ThreadKey } from '../core/records.js';
import { HOST_PID_VARIABLE } from '../hosts/hook-format.js';
import { readMarkerFile, writeMarkerFile } from './marker-files.js';

/**
 * Claude Code names its session to an MCP server only when it starts it, and keeps the server through `/clear` and
 * `/resume`. Other hosts never name it. So a hook records the session under the id of the server's parent, the host.
 */
export function noteSession(home: string, pid: number, { host, id }: ThreadKey): void {
  writeMarkerFile(sessionFile(home, pid), { host, id, at: Date.now() });
}

/** The session that the host has changed to since this process began, if any. */
export function changedSession(home: string): Partial<ThreadKey> | undefined {
  // The plugin's launcher sets this where it stands between the two.
  const pid = Number(process.env[HOST_PID_VARIABLE]) || process.ppid;
  const { host, id, at } = readMarkerFile(sessionFile(home, pid));
  return (int(at) ?? 0) > performance.timeOrigin ? { host: str(host), id: str(id) } : undefined;
}

function sessionFile(home: string, pid: number): string {
  return path.join(home, 'hooks', 'sessions', `${pid}.json`);
}
