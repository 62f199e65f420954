import fs from 'node:fs';
import { Recording } from '../../evidence/recording.js';
import { tempOf } from '../../io/files.js';
import { limitWaiting } from '../../store/open.js';
import type { Tree } from '../../workspace/tree.js';
import { filterConfig } from '../config.js';
import { requireDurable, type Context } from '../context.js';
import { keep } from '../runs/keep.js';
import { readAll, sourceOf } from '../runs/run.js';
import { PATIENCE_MS, type EndedCommand } from './types.js';

/** Saves a successful command's output, and gives its filtered form. Throws if it cannot be saved: then nothing is cut. */
export async function filterEnded(context: Context, ended: EndedCommand, tree: Tree | undefined): Promise<string> {
  const { command, outputFile, startedAt } = ended;
  limitWaiting(context.store, PATIENCE_MS);
  requireDurable(context);
  const input = outputFile === undefined ? ended.output : fs.createReadStream(outputFile);
  const recording = new Recording(tempOf(context.env), () => {});
  try {
    const { output, ...read } = await readAll(
      sourceOf(input, { exitCode: 0 }),
      recording,
      undefined,
      filterConfig(context),
    );
    if (!output) throw new Error('the temporary folder is full');
    return keep(context, { ...read, at: Math.round(startedAt ?? read.at), output, command, origin: 'run', tree }, {})
      .text;
  } finally {
    recording.close();
  }
}
