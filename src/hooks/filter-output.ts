import fs from 'node:fs';
import { requireDurable, type Context } from '../context/context.js';
import { filterConfig } from '../context/filter-config.js';
import { HOOK_BUSY_TIMEOUT_MS, type EndedCommand } from '../context/hook-call.js';
import { tempFolder } from '../io/files.js';
import { readOutput, createSource } from '../runs/capture-output.js';
import { Recording } from '../runs/recording.js';
import { saveOutput } from '../runs/save-output.js';
import { limitWaiting } from '../store/open.js';
import type { Tree } from '../workspace/tree.js';

/** Saves a successful command's output and returns it filtered. Throws if saving fails, so that nothing is cut. */
export async function filterEnded(context: Context, ended: EndedCommand, tree: Tree | undefined): Promise<string> {
  const { command, outputFile, startedAt } = ended;
  limitWaiting(context.store, HOOK_BUSY_TIMEOUT_MS);
  requireDurable(context);
  const input = outputFile === undefined ? ended.output : fs.createReadStream(outputFile);
  const recording = new Recording(tempFolder(context.env), () => {});
  try {
    const source = createSource(input, { exitCode: 0 });
    const { output, ...read } = await readOutput(source, recording, undefined, filterConfig(context));
    if (!output) throw new Error('the temporary folder is full');
    return saveOutput(
      context,
      { ...read, at: Math.round(startedAt ?? read.at), output, command, origin: 'run', tree },
      {},
    ).text;
  } finally {
    recording.close();
  }
}
