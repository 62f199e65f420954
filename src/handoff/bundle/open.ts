import fs from 'node:fs';
import path from 'node:path';
import type { Context } from '../../context/context.js';
import { MemoryctlError } from '../../core/errors.js';
import { readBundle } from '../../formats/bundle/read.js';
import { bundleEvents } from '../../formats/bundle/records.js';
import type { Bundle } from '../../formats/bundle/schema.js';
import { emptyImportResult, Importer } from '../../import/importer.js';
import { findWorktree } from '../../workspace/locate.js';

/** Reads and checks the bundle that the user named. */
export function openBundle({ cwd }: Context, name: string): Bundle {
  const file = path.resolve(cwd, name);
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new MemoryctlError(`${name}: no such file. Name a bundle that memoryctl handoff wrote.`);
  return readBundle(file, name);
}

/** Imports a bundle into the current project, so that its refs can be followed. */
export function importBundle(context: Context, bundle: Bundle, name: string): void {
  const importer = new Importer(context, emptyImportResult(), (message) => context.warn(message));
  for (const event of bundleEvents(bundle, findWorktree(context.cwd) ?? context.cwd)) importer.take(event);
  if (importer.keptOutReason === 'forgotten')
    throw new MemoryctlError(
      `${name} or the thread that it came from was forgotten. To allow it again: memoryctl forget --undo <thread>`,
    );
  context.store.write(() => importer.commit('either', true));
}
