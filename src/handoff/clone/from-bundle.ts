import fs from 'node:fs';
import path from 'node:path';
import type { Context } from '../../context/context.js';
import { formatBundleTitle } from '../../formats/bundle/records.js';
import { findHost } from '../../hosts/index.js';
import { embedInBackground } from '../../search/embedding/background.js';
import { parseSelector } from '../../states/selector.js';
import { dropKnownPins, listPins } from '../../store/pins.js';
import { bundleAsForeignMemory } from '../bundle/items.js';
import { importBundle, openBundle } from '../bundle/open.js';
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
    return /[/\\]|\.(?:json|md)$/i.test(name) || (name !== '' && fs.existsSync(path.resolve(cwd, name)));
  }
}

/** Clones a bundle in the current folder, and imports it so that its refs can be followed. */
export async function cloneBundle(context: Context, name: string, options: CloneOptions): Promise<Clone> {
  const bundle = openBundle(context, name);
  const thread = options.as === undefined ? undefined : requireReceiver(context, options.as);
  const host = findHost(options.to ?? thread?.host ?? bundle.origin.host ?? '');
  if (!host) throw noHostError(name);

  const continued = thread && { thread, state: mergeThreadStates(context, thread) };
  const pins = dropKnownPins(context.store, bundle.pins ?? [], listPins(context.store, context.workspace));
  const unseen = { ...(continued ? dropKnownContent(context, bundle, continued) : bundle), pins };
  const sources = { foreign: receivedState(unseen), continued };
  const store = (): void => importBundle(context, bundle, name);
  const content = { memory: bundleAsForeignMemory(unseen), title: formatBundleTitle(bundle, 80), store };
  const clone = await writeClone(context, { sources, bundle: content, host, options });
  embedInBackground(context);
  return clone;
}
