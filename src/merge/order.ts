import { MemoryctlError } from '../core/errors.js';
import { stateRef } from '../core/ids.js';
import type { StateRecord, Timeline } from '../core/records.js';
import { listAncestry, buildLineage, findNodes, type Node } from './lineage.js';

/** Oldest first, without repeats: by ancestry, then by time, then by ref. The order given plays no part. */
export function orderStates(states: StateRecord[], timelines: Timeline[]): StateRecord[] {
  const ids = states.map((state) => state.id).sort();
  const nodes = findNodes(ids, buildLineage(timelines, states));
  const given = new Set(nodes);
  const placed = nodes.map((node) => {
    const line = listAncestry(node);
    // Clocks can go backwards, so a state's time is the latest of its own and its ancestors'.
    const time = line.reduce((latest, each) => Math.max(latest, each.state.at ?? -Infinity), -Infinity);
    return { node, time, line: line.filter((each) => given.has(each)).reverse() };
  });
  refuseUndated(placed);
  placed.sort((a, b) => (a.time === b.time ? 0 : a.time - b.time));
  const ordered = new Set<Node>();
  for (const { line } of placed) for (const node of line) ordered.add(node);
  return [...ordered].map((node) => node.state);
}

function refuseUndated(placed: { node: Node; time: number; line: Node[] }[]): void {
  const descendants = new Map<Node, number>();
  for (const { line } of placed) {
    for (const node of line.slice(0, -1)) descendants.set(node, (descendants.get(node) ?? 0) + 1);
  }
  const stray = placed.find(
    ({ node, time, line }) => time === -Infinity && line.length + (descendants.get(node) ?? 0) < placed.length,
  );
  if (!stray) return;
  throw new MemoryctlError(
    `State ${stateRef(stray.node.state.id)} has no time, and is not in one thread with all the others, so it cannot ` +
      'be put in order. Give it a time: memoryctl import <file> --at TIME',
  );
}
