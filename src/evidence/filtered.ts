import type { CommandRecord } from '../core/records.js';
import type { FilterConfig } from '../filters/config.js';
import { filterOutput, type Filtered } from '../filters/filter.js';
import { Sampler, sampleOf, type Sample } from '../filters/sample.js';
import { isUnreadable } from '../store/blobs.js';
import { originalParts, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';

/** Shown in the place of a damaged original, so that one such does not end a whole search or brief. */
export const DAMAGED = '[memoryctl: this original is damaged; memoryctl doctor tells how to mend it]\n';

export interface Viewing {
  budget?: number;
  focus?: string;
  config?: FilterConfig;
}

/** A stored command's output through the filters, whether it was run here or imported. */
export function filteredOutput(store: Store, stored: Stored<CommandRecord>, viewing: Viewing = {}): Filtered {
  const { command, exitCode } = stored.record;
  return filterOutput(sampleOfStored(store, stored, viewing), { command, exitCode, ...viewing });
}

export function sampleOfStored(store: Store, stored: Stored, viewing: Viewing = {}): Sample {
  const sampler = new Sampler(viewing);
  try {
    for (const part of originalParts(store, stored)) sampler.push(part);
  } catch (error) {
    if (!isUnreadable(error)) throw error;
    return sampleOf(DAMAGED, viewing);
  }
  return sampler.finish();
}
