/** Which hooks start an import. Unless background work is off, it runs in a process of its own. */
import fs from 'node:fs';
import { isEmbeddingOff } from '../context/embedding-switch.js';
import { markerFilePath, writeMarkerFile } from '../context/marker-files.js';
import { startBackgroundImport } from '../import/start-background.js';
import { isNewSession } from './jobs.js';
import type { Payload } from './payload.js';

/** Within a turn, a thread is imported at most this often. */
const INTERVAL_MS = 30_000;
/** Codex ends a SessionEnd hook after three seconds. */
const SESSION_END_TIMEOUT_MS = 2500;

export async function startImportIfDue(payload: Payload, home: string): Promise<void> {
  if (!isDue(payload, home)) return;
  const place = { home, cwd: payload.cwd, env: process.env };
  if (isEmbeddingOff(place)) {
    // The user is waiting, and the thread has nothing to import yet.
    if (isNewSession(payload)) return;
    const { importInForeground } = await import('../import/background.js');
    return importInForeground(place, payload, {
      catchUp: payload.event === 'session-start' || payload.event === 'session-end',
    });
  }
  const child = startBackgroundImport(place, payload);
  if (payload.event !== 'session-end') return;
  // Wait for the import: this delays no agent, and a container may stop as soon as the host exits.
  await new Promise<void>((resolve) => {
    const timer = setTimeout(resolve, SESSION_END_TIMEOUT_MS);
    child.once('close', () => {
      clearTimeout(timer);
      resolve();
    });
  });
}

/** Prompts and tool calls also start imports, since a turn can be long or interrupted, and older setups have no Stop hook. */
function isDue({ event, thread }: Payload, home: string): boolean {
  if (event === 'session-start' || event === 'turn-end' || event === 'session-end') return true;
  if (event !== 'prompt' && event !== 'tool-end') return false;
  const file = markerFilePath(home, 'imported', thread);
  const last = fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Math.abs(Date.now() - last) < INTERVAL_MS) return false;
  writeMarkerFile(file, {});
  return true;
}
