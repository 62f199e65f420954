import type { CommandRecord } from '../core/records.js';
import { filterOutput, type Filtered, type FilterOptions } from '../filters/filter.js';
import { Sampler, sampleOutput, type Sample } from '../filters/sample.js';
import { isUnreadable } from '../store/blobs.js';
import { originalParts, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';

/** Shown instead of a damaged original, so that it does not make a whole search or brief fail. */
export const DAMAGED = '[memoryctl: this original is damaged; memoryctl doctor tells how to repair it]\n';

type ViewOptions = Pick<FilterOptions, 'budget' | 'focus' | 'config'>;

/** A stored command's output through the filters, whether it was run here or imported. */
export function filteredOutput(store: Store, stored: Stored<CommandRecord>, options: ViewOptions = {}): Filtered {
  const { command, exitCode } = stored.record;
  return filterOutput(sampleOfStored(store, stored, options), { command, exitCode, ...options });
}

export function sampleOfStored(store: Store, stored: Stored, options: ViewOptions = {}): Sample {
  const sampler = new Sampler(options);
  try {
    for (const part of originalParts(store, stored)) sampler.push(part);
  } catch (error) {
    if (!isUnreadable(error)) throw error;
    return sampleOutput(DAMAGED, options);
  }
  return sampler.finish();
}
