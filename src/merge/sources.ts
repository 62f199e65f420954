import type { MergeInfo, StateRecord, Timeline } from '../core/records.js';
import { listAncestry, containsOpaque, buildLineage, findNodes, type Lineage, type Node } from './lineage.js';

export interface Sources {
  /** The fewest states that give these sources again, now or as part of a wider merge. */
  leaves: StateRecord[];
  /** The leaves and the states that the paths between them add, unordered. Unreadable leaves are included. */
  states: StateRecord[];
}

/** Finds the states to merge: the named ones and, unless `only`, those between them. */
export function findSources(named: StateRecord[], timelines: Timeline[], only: boolean): Sources {
  const lineage = buildLineage(timelines, named);
  const members = named.flatMap((state) => expandMerge(state, 'leaves', lineage));
  const given = findNodes([...members, ...(only ? [] : findBridgingMerges(members, lineage))], lineage);
  const inner = only ? new Map<Node, Node[]>() : findInnerNodes(given);
  const carried = [...inner].filter(([node, next]) => addsContent(node.state, next)).map(([node]) => node.state);
  const added = new Set(carried.flatMap((state) => expandMerge(state, 'sources', lineage)));
  const leaves = given.filter((node) => !(inner.has(node) && added.has(node.state.id))).map((node) => node.state);
  const states = findNodes([...leaves.map((state) => state.id), ...added], lineage).map((node) => node.state);
  return { leaves, states };
}

/** Replaces a merged state by its members, recursively. One with a missing source is kept too, for its text. */
function expandMerge(state: StateRecord, members: 'leaves' | 'sources', lineage: Lineage): string[] {
  const ids = new Set([state.id]);
  const replaced = new Set<string>();
  for (const id of ids) {
    const merge = (id === state.id ? state : lineage.get(id)?.state)?.merge;
    if (!merge) continue;
    const whole = hasAllSources(merge, lineage);
    if (whole) replaced.add(id);
    const enough = whole && merge[members].every((member) => lineage.has(member));
    for (const member of enough ? merge[members] : merge.sources) ids.add(member);
  }
  return [...ids].filter((id) => !replaced.has(id));
}

function hasAllSources({ sources, received }: MergeInfo, lineage: Lineage): boolean {
  return !received && sources.length > 0 && sources.every((id) => lineage.has(id));
}

/** Finds merges of the `given` states that lack sources. In a clone, only they hold what lay between those. */
function findBridgingMerges(given: string[], lineage: Lineage): string[] {
  return [...lineage.values()].flatMap(({ state }) => {
    const { merge } = state;
    const between =
      merge && !merge.received && merge.leaves.length > 1 && merge.leaves.every((id) => given.includes(id));
    return between && !hasAllSources(merge, lineage) ? expandMerge(state, 'leaves', lineage) : [];
  });
}

/** The states strictly between two of the given ones, each with the states that follow it on those paths. */
function findInnerNodes(given: Node[]): Map<Node, Node[]> {
  const next = new Map<Node, Node[]>();
  const seen = new Set<Node>();
  for (const leaf of given) {
    for (const node of listAncestry(leaf)) {
      if (seen.has(node)) break;
      seen.add(node);
      if (node.parent) next.set(node.parent, [...(next.get(node.parent) ?? []), node]);
    }
  }
  const named = new Set(given);
  for (const root of [...seen].filter((node) => !node.parent)) {
    // The states above the first named state or fork are common ancestors, so they are not between any two.
    let top: Node | undefined = root;
    while (top && next.get(top)?.length === 1) {
      const below: Node | undefined = named.has(top) ? undefined : next.get(top)?.[0];
      next.delete(top);
      top = below;
    }
  }
  return next;
}

/** Whether a state between two others adds anything. An encrypted one does not if all its successors contain it. */
function addsContent(state: StateRecord, next: Node[]): boolean {
  if (!containsOpaque(state)) return state.kind !== 'unreadable';
  return next.some(({ state: after }) => after.kind !== 'opaque' && !after.merge?.sources.includes(state.id));
}
