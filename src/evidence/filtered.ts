import type { CommandRecord } from '../core/records.js';
import type { FilterConfig } from '../filters/config.js';
import { filterOutput, type Filtered } from '../filters/filter.js';
import { Sampler, type Sample } from '../filters/sample.js';
import { originalParts, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';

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
  for (const part of originalParts(store, stored)) sampler.push(part);
  return sampler.finish();
}
