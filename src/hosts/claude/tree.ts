import type { UndoEvent } from '../../core/events.js';
import { keepLast } from '../lines.js';

/**
 * Claude Code does not mark a rewind: it hangs the next prompt under an earlier record. Its records also branch for
 * harmless reasons (parallel tools, hooks), so only prompts are followed as a tree, and all else belongs to the turn
 * in which it was written.
 */
export interface Tree {
  turns: Turn[];
  /** The index of the live turn; ROOT before the first. */
  current: number;
  /** The last records before the first prompt. */
  opening: string[];
  /** The turn that was live before a `last-prompt` record pointed elsewhere. */
  parked?: number;
  compacted?: boolean;
}

interface Turn {
  record: string;
  parent: number;
  /** Its last few records, which are where a later prompt can hang. */
  ends: string[];
  /** Its last reply or result, kept apart because any number of hook and progress records can follow it. */
  work?: string;
}

const ROOT = -1;
const ENDS = 12;
const OPENING_TURNS = 3;

export function newTree(): Tree {
  return { turns: [], current: ROOT, opening: [] };
}

/** Whether this prompt has been read before: some versions write old rows again. */
export function hasPrompt(tree: Tree, record: string): boolean {
  return tree.turns.some((turn) => turn.record === record);
}

/** Starts a turn, undoing the turns that its prompt does not descend from. */
export function* addPrompt(tree: Tree, record: string, uuid: string, parentUuid: unknown): Generator<UndoEvent, void> {
  // A parent that was never written is damage, not a rewind. So is a second root, except at the very start.
  const startedOver = parentUuid === null && !tree.compacted && tree.turns.length <= OPENING_TURNS;
  const fallback = startedOver ? ROOT : (tree.parked ?? tree.current);
  const parent = turnOf(tree, parentUuid) ?? fallback;
  yield* moveTo(tree, parent);
  tree.turns.push({ record, parent, ends: [keyOf(uuid)] });
  tree.current = tree.turns.length - 1;
}

/** A reply or a tool result: the live turn goes on. */
export function* addWork(tree: Tree, uuid: string): Generator<UndoEvent, void> {
  if (tree.parked !== undefined) yield* moveTo(tree, tree.parked);
  remember(tree, tree.current, uuid);
  const turn = tree.turns[tree.current];
  if (turn) turn.work = keyOf(uuid);
}

/** A record that can stand between a prompt and the turn that it follows. */
export function addLink(tree: Tree, uuid: string, parentUuid: unknown): void {
  remember(tree, turnOf(tree, parentUuid) ?? tree.current, uuid);
}

/** Records after a compaction may point back at the end of what it preserved, without undoing anything. */
export function* addCompaction(
  tree: Tree,
  uuid: string,
  preservedTail: string | undefined,
): Generator<UndoEvent, void> {
  tree.compacted = true;
  yield* addWork(tree, uuid);
  if (preservedTail) remember(tree, tree.current, preservedTail);
}

/** A `last-prompt` record names the leaf that a resume would follow. */
export function* pointAt(tree: Tree, leafUuid: unknown): Generator<UndoEvent, void> {
  const turn = turnOf(tree, leafUuid);
  if (turn === undefined || turn === tree.current) return;
  const parked = tree.parked ?? tree.current;
  yield* moveTo(tree, turn);
  if (parked !== turn) tree.parked = parked;
}

function* moveTo(tree: Tree, target: number): Generator<UndoEvent, void> {
  delete tree.parked;
  // A parent's index is lower than its child's, so the two paths are walked up until they meet.
  for (let from = tree.current, to = target; from !== to;) {
    const index = Math.max(from, to);
    const turn = tree.turns[index] as Turn;
    yield { type: index === from ? 'undo' : 'redo', from: turn.record, until: tree.turns[index + 1]?.record };
    if (index === from) from = turn.parent;
    else to = turn.parent;
  }
  tree.current = target;
}

function turnOf(tree: Tree, uuid: unknown): number | undefined {
  if (typeof uuid !== 'string') return undefined;
  const key = keyOf(uuid);
  const index = tree.turns.findLastIndex((turn) => turn.work === key || turn.ends.includes(key));
  return index >= 0 || tree.opening.includes(key) ? index : undefined;
}

function remember(tree: Tree, turn: number, uuid: string): void {
  const ends = tree.turns[turn]?.ends ?? tree.opening;
  ends.push(keyOf(uuid));
  keepLast(ends, ENDS);
}

function keyOf(uuid: string): string {
  return uuid.length > 12 ? uuid.slice(0, 4) + uuid.slice(-8) : uuid;
}
