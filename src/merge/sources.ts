import type { MergeInfo, StateRecord, Timeline } from '../core/records.js';
import { ancestry, holdsOpaque, lineageOf, nodesOf, type Lineage, type Node } from './lineage.js';

export interface Sources {
  /** The fewest states that give these sources again, now or as part of a wider merge. */
  leaves: StateRecord[];
  /** The leaves and what the path between them adds, in no order. Unreadable leaves are still among them. */
  states: StateRecord[];
}

/** What a merge of the named states is made of. */
export function findSources(named: StateRecord[], timelines: Timeline[], only: boolean): Sources {
  const lineage = lineageOf(timelines, named);
  const members = named.flatMap((state) => standsFor(state, 'leaves', lineage));
  const given = nodesOf([...members, ...(only ? [] : bridges(members, lineage))], lineage);
  const inner = only ? new Map<Node, Node[]>() : innerNodes(given);
  const carried = [...inner].filter(([node, next]) => isCarried(node.state, next)).map(([node]) => node.state);
  const added = new Set(carried.flatMap((state) => standsFor(state, 'sources', lineage)));
  const leaves = given.filter((node) => !(inner.has(node) && added.has(node.state.id))).map((node) => node.state);
  const states = nodesOf([...leaves.map((state) => state.id), ...added], lineage).map((node) => node.state);
  return { leaves, states };
}

/** A merged state gives way to its members. If any source is unknown, it stays, so that its own text can stand in. */
function standsFor(state: StateRecord, members: 'leaves' | 'sources', lineage: Lineage): string[] {
  const ids = new Set([state.id]);
  const replaced = new Set<string>();
  for (const id of ids) {
    const merge = (id === state.id ? state : lineage.get(id)?.state)?.merge;
    if (!merge) continue;
    const whole = isWhole(merge, lineage);
    if (whole) replaced.add(id);
    const enough = whole && merge[members].every((member) => lineage.has(member));
    for (const member of enough ? merge[members] : merge.sources) ids.add(member);
  }
  return [...ids].filter((id) => !replaced.has(id));
}

function isWhole({ sources, received }: MergeInfo, lineage: Lineage): boolean {
  return !received && sources.length > 0 && sources.every((id) => lineage.has(id));
}

/** A clone without its source thread has only its merge to tell what lay between that merge's leaves. */
function bridges(given: string[], lineage: Lineage): string[] {
  return [...lineage.values()].flatMap(({ state }) => {
    const { merge } = state;
    const between =
      merge && !merge.received && merge.leaves.length > 1 && merge.leaves.every((id) => given.includes(id));
    return between && !isWhole(merge, lineage) ? standsFor(state, 'leaves', lineage) : [];
  });
}

/** The states strictly between two of the given ones, each with the states that follow it on those paths. */
function innerNodes(given: Node[]): Map<Node, Node[]> {
  const next = new Map<Node, Node[]>();
  const seen = new Set<Node>();
  for (const leaf of given) {
    for (const node of ancestry(leaf)) {
      if (seen.has(node)) break;
      seen.add(node);
      if (node.parent) next.set(node.parent, [...(next.get(node.parent) ?? []), node]);
    }
  }
  const named = new Set(given);
  for (const root of [...seen].filter((node) => !node.parent)) {
    // Down to the first named state or fork, a thread is shared history and lies between no two of them.
    let top: Node | undefined = root;
    while (top && next.get(top)?.length === 1) {
      const below: Node | undefined = named.has(top) ? undefined : next.get(top)?.[0];
      next.delete(top);
      top = below;
    }
  }
  return next;
}

/** Text is always worth reading. What is opaque lives on in an opaque successor, or in a merge that took it in. */
function isCarried(state: StateRecord, next: Node[]): boolean {
  if (!holdsOpaque(state)) return state.kind !== 'unreadable';
  return next.some(({ state: after }) => after.kind !== 'opaque' && !after.merge?.sources.includes(state.id));
}
