import fs from 'node:fs';
import path from 'node:path';
import type { Context } from '../../context/context.js';
import { MemoryctlError } from '../../core/errors.js';
import { readBundle } from '../../formats/bundle/read.js';
import { bundleEvents, formatBundleTitle } from '../../formats/bundle/records.js';
import { findHost } from '../../hosts/index.js';
import { emptyImportResult, Importer } from '../../import/importer.js';
import { embedInBackground } from '../../search/embedding/background.js';
import { parseSelector } from '../../states/selector.js';
import { dropKnownPins, listPins } from '../../store/pins.js';
import { findWorktree } from '../../workspace/locate.js';
import { bundleAsForeignMemory } from '../bundle/items.js';
import { dropKnownContent, receivedState } from '../bundle/received.js';
import { mergeThreadStates } from '../create-merge.js';
import type { Clone, CloneOptions } from '../types.js';
import { requireReceiver } from './sources.js';
import { noHostError, writeClone } from './write.js';

/** Whether `clone` was given a file and not a state. */
export function namesFile({ cwd }: Context, name: string): boolean {
  try {
    parseSelector(name);
    return false;
  } catch {
    return /[/\\]|\.(?:json|md)$/i.test(name) || fs.existsSync(path.resolve(cwd, name));
  }
}

/** Clones a bundle in the current folder, and imports it so that its refs can be followed. */
export async function cloneBundle(context: Context, name: string, options: CloneOptions): Promise<Clone> {
  const file = path.resolve(context.cwd, name);
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new MemoryctlError(`${name}: no such file. Name a bundle that memoryctl handoff wrote.`);
  const bundle = readBundle(file, name);
  const thread = options.as === undefined ? undefined : requireReceiver(context, options.as);
  const host = findHost(options.to ?? thread?.host ?? bundle.origin.host ?? '');
  if (!host) throw noHostError(name);

  const importBundle = (): void => {
    const importer = new Importer(context, emptyImportResult(), (message) => context.warn(message));
    for (const event of bundleEvents(bundle, findWorktree(context.cwd) ?? context.cwd)) importer.take(event);
    if (importer.keptOutReason === 'forgotten')
      throw new MemoryctlError(
        `${name} or the thread that it came from was forgotten. To allow it again: memoryctl forget --undo <thread>`,
      );
    context.store.write(() => importer.commit('either', true));
  };
  const continued = thread && { thread, state: mergeThreadStates(context, thread) };
  const pins = dropKnownPins(context.store, bundle.pins ?? [], listPins(context.store, context.workspace));
  const unseen = { ...(continued ? dropKnownContent(context, bundle, continued) : bundle), pins };
  const sources = { foreign: receivedState(unseen), continued };
  const content = { memory: bundleAsForeignMemory(unseen), title: formatBundleTitle(bundle, 80), store: importBundle };
  const clone = await writeClone(context, { sources, bundle: content, host, options });
  embedInBackground(context);
  return clone;
}
