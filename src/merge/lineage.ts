import type { StateRecord, Timeline } from '../core/records.js';

/** A state with a link to the one before it. Forks and clones make these links a tree. */
export interface Node {
  state: StateRecord;
  parent: Node | undefined;
}

export type Lineage = ReadonlyMap<string, Node>;

/** Links each state to the one before it. Where timelines disagree, the earlier timeline wins. */
export function buildLineage(timelines: readonly Timeline[], others: readonly StateRecord[]): Lineage {
  const nodes = new Map<string, Node>();
  for (const { states } of timelines) {
    let previous: Node | undefined;
    for (const { state } of states) {
      const known = nodes.get(state.id);
      if (known && !known.parent && previous && !listAncestry(previous).includes(known)) known.parent = previous;
      previous = known ?? { state, parent: previous };
      nodes.set(state.id, previous);
    }
  }
  for (const state of others) if (!nodes.has(state.id)) nodes.set(state.id, { state, parent: undefined });
  return nodes;
}

/** The node, its parent, and so on up to the first state of its thread. */
export function listAncestry(node: Node): Node[] {
  const line: Node[] = [];
  for (let each: Node | undefined = node; each; each = each.parent) line.push(each);
  return line;
}

export function findNodes(ids: Iterable<string>, lineage: Lineage): Node[] {
  return [...new Set(ids)].flatMap((id) => lineage.get(id) ?? []);
}

export function containsOpaque(state: StateRecord): boolean {
  return state.kind === 'opaque' || (state.merge?.parts.some((part) => part.kind === 'opaque') ?? false);
}
