import { MemoryctlError } from '../core/errors.js';
import { recordId, stateRef } from '../core/ids.js';
import type { StateRecord, Timeline } from '../core/records.js';
import { textState } from '../core/state.js';
import { insertFallbackSources } from './fallback-sources.js';
import { PART_SEPARATOR, REF_PLACEHOLDER, fitSources } from './fit-sources.js';
import { labelStates, type Source } from './labels.js';
import { orderStates } from './order.js';
import { findSources } from './sources.js';

export interface MergeOptions {
  /** Tokens for all the readable parts together. */
  budget: number;
  /** Leave out the states on the path between the named ones. */
  only: boolean;
}

/**
 * Merges states into one. `timelines` are those that hold any named state or leaf, in order of preference. The result
 * depends only on the sources and the budget, so merging is commutative, associative and idempotent.
 */
export function mergeStates(
  named: StateRecord[],
  timelines: Timeline[],
  options: MergeOptions,
): { state: StateRecord; warnings: string[] } {
  const found = findSources(named, timelines, options.only);
  const all = labelStates(orderStates(found.states, timelines), timelines);
  const sources = insertFallbackSources(all.filter(({ state }) => state.kind !== 'unreadable'));
  const newest = sources.at(-1);
  if (!newest) {
    const what = all.length ? `the content of ${all.map(describeSource).join(', ')} is missing` : 'no state was named';
    throw new MemoryctlError(`Nothing to merge: ${what}. To choose other states: memoryctl states`);
  }
  const hasUnreadableLater = all.at(-1)?.state.kind === 'unreadable';
  const { buildParts, restored, omitted } = fitSources(sources, options.budget, hasUnreadableLater);
  const leaves = all.filter(({ state }) => found.leaves.includes(state)).map(({ state }) => state.id);
  // An earlier merge may be the fallback for several sources. It is listed once, at the last of them.
  const ids = [...new Set(sources.map(({ state }) => state.id).reverse())].reverse();
  const id = recordId('merge', leaves.join(), ids.join(), JSON.stringify(buildParts(REF_PLACEHOLDER)));
  const parts = buildParts(stateRef(id));
  const text = parts.flatMap((part) => (part.kind === 'text' ? part.text : [])).join(PART_SEPARATOR);
  const merge = { leaves, sources: ids, parts, budget: options.budget, restored, omitted };
  const covers = sources.every(({ state }) => state.covers === newest.state.covers) ? newest.state.covers : 'all';
  return {
    state: { ...textState(text), kind: 'merged', id, at: newest.state.at, covers, merge },
    warnings: listWarnings(all),
  };
}

function listWarnings(sources: Source[]): string[] {
  const opaque = sources.map(({ state }) => state).filter(({ kind }) => kind === 'opaque');
  const mixed = (what: string, values: (string | undefined)[]): string[] => {
    const distinct = [...new Set(values.filter(Boolean))];
    if (distinct.length < 2) return [];
    return [`The encrypted states have different ${what} (${distinct.join(', ')}); one model may not read them all.`];
  };
  const providers = opaque.map((state) => state.provider);
  const hashes = opaque.map((state) => state.compHash);
  return [
    ...sources.flatMap((source) => describeGap(source, opaque) ?? []),
    ...mixed('providers', providers),
    ...mixed('comp_hash values', hashes),
  ];
}

function describeGap(source: Source, opaque: StateRecord[]): string | undefined {
  const { kind, merge } = source.state;
  if (kind === 'unreadable') return `The content of ${describeSource(source)} is missing, so it adds nothing.`;
  if (!merge) return undefined;
  const lost = merge.parts.filter((part) => part.kind === 'opaque' && !opaque.some(({ id }) => id === part.id));
  if (merge.received && lost.length === 0) return undefined;
  const without = lost.length ? `, without the encrypted ${lost.map((part) => part.label).join(', ')}` : '';
  return `Not all the states that ${describeSource(source)} was merged from are here. Its own text stands in${without}.`;
}

function describeSource({ label, thread }: Source): string {
  return thread ? `${label} of ${thread}` : label;
}
