import fs from 'node:fs';
import { requireDurable, type Context } from '../context/context.js';
import { HOOK_BUSY_TIMEOUT_MS } from '../context/hook-call.js';
import type { EndedCommand } from '../hosts/runtime.js';
import { filterAndSave } from '../runs/capture-output.js';
import { limitWaiting } from '../store/open.js';
import type { Tree } from '../workspace/tree.js';

/** Saves a successful command's output and returns it filtered. Throws if saving fails, so that nothing is cut. */
export async function filterEnded(context: Context, ended: EndedCommand, tree: Tree | undefined): Promise<string> {
  const { command, outputFile, startedAt } = ended;
  limitWaiting(context.store, HOOK_BUSY_TIMEOUT_MS);
  requireDurable(context);
  const input = outputFile === undefined ? ended.output : fs.createReadStream(outputFile);
  return (await filterAndSave(context, input, { command, exitCode: 0 }, { origin: 'run', tree, at: startedAt })).text;
}
