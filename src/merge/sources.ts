import type { StateRecord, Timeline } from '../core/records.js';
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
  const given = nodesOf(
    named.flatMap((state) => standsFor(state, state.merge?.leaves, lineage)),
    lineage,
  );
  const inner = only ? new Map<Node, Node[]>() : innerNodes(given);
  const carried = [...inner].filter(([node, next]) => isCarried(node.state, next)).map(([node]) => node.state);
  const added = new Set(carried.flatMap((state) => standsFor(state, state.merge?.sources, lineage)));
  const leaves = given.filter((node) => !(inner.has(node) && added.has(node.state.id))).map((node) => node.state);
  const states = nodesOf([...leaves.map((state) => state.id), ...added], lineage).map((node) => node.state);
  return { leaves, states };
}

/** A merged state gives way to its members. If any is unknown, its own text has to stand in as well. */
function standsFor(state: StateRecord, members: string[] | undefined, lineage: Lineage): string[] {
  if (members?.length && members.every((id) => lineage.has(id))) return members;
  const opaque = state.merge?.parts.filter((part) => part.kind === 'opaque').map((part) => part.id) ?? [];
  return [state.id, ...(members ?? []), ...opaque];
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
