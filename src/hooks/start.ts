/** What a new session and a new subagent are told. */
import fs from 'node:fs';
import { readProjectBriefBudget } from '../context/config.js';
import type { Context } from '../context/context.js';
import type { HookCall, Notice } from '../context/hook-call.js';
import { MemoryctlError } from '../core/errors.js';
import { BYTES_PER_TOKEN } from '../core/tokens.js';
import { buildProjectBrief } from '../handoff/project-brief.js';

/** The user waits for this hook. It normally takes a tenth of a second. */
const TIMEOUT_MS = 5000;

export function atSessionStart(context: Context, call: HookCall, room: number): Notice {
  const deadline = performance.now() + TIMEOUT_MS;
  const checkTime = (): void => {
    if (performance.now() < deadline) return;
    throw new MemoryctlError(
      `no project brief was given, since the transcripts could not be read in ${TIMEOUT_MS / 1000} seconds. To import them: memoryctl threads --all`,
    );
  };
  const bytes = chooseSize(context, call, room);
  return bytes > 0 ? { agent: buildProjectBrief(context, bytes, { callers: [call.thread.id], checkTime }) } : {};
}

/** A subagent has its task from its parent, so it needs no history. */
export function atSubagentStart(context: Context, call: HookCall, room: number): Notice {
  const bytes = chooseSize(context, call, room);
  return bytes > 0 ? { agent: buildProjectBrief(context, bytes) } : {};
}

function chooseSize(context: Context, call: HookCall, room: number): number {
  // The context is then of this process's folder, which may be another project's.
  if (!fs.existsSync(call.cwd)) return 0;
  return Math.min(room, readProjectBriefBudget(context) * BYTES_PER_TOKEN);
}
