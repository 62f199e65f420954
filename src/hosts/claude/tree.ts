import type { UndoEvent } from '../../core/events.js';
import { pushBounded } from '../lines.js';

/**
 * Detects rewinds. Claude Code does not mark one: the next prompt just has an earlier record as its parent. Records
 * also branch for other reasons (parallel tools, hooks), so only prompts form this tree, and other records belong to
 * the turn in which they were written. A second terminal on the same session branches in the same way, but then the
 * first branch continues too. When it does, both count as live.
 */
export interface Tree {
  turns: Turn[];
  /** The index of the turn that is being written; ROOT before the first. */
  current: number;
  /** The last records before the first prompt. */
  opening: string[];
  /** The turn that was current before a `last-prompt` record pointed at an earlier one. */
  parked?: number;
  compacted?: boolean;
}

interface Turn {
  record: string;
  parent: number;
  /** Its last few records, any of which can be the parent of a later prompt. */
  ends: string[];
  /** Its last reply or tool result. Stored separately, since any number of hook and progress records can follow it. */
  work?: string;
  undone?: true;
}

/** Look-ups that are built from a tree, and not saved with it. */
interface Index {
  prompts: Set<string>;
  turnByKey: Map<string, number>;
  children: Map<number, number[]>;
}

const ROOT = -1;
const MAX_TURN_ENDS = 12;
const OPENING_TURNS = 3;
const indexes = new WeakMap<Tree, Index>();

export function newTree(): Tree {
  return { turns: [], current: ROOT, opening: [] };
}

/** Whether this prompt has been read before: some versions write old rows again. */
export function hasPrompt(tree: Tree, record: string): boolean {
  return getIndex(tree).prompts.has(record);
}

/** Starts a turn, undoing the branch that it replaces. */
export function* addPrompt(tree: Tree, record: string, uuid: string, parentUuid: unknown): Generator<UndoEvent, void> {
  // A missing parent means a damaged file, not a rewind. So does a second root, except in the first few turns.
  const startedOver = parentUuid === null && !tree.compacted && tree.turns.length <= OPENING_TURNS;
  const fallback = startedOver ? ROOT : (tree.parked ?? tree.current);
  const parent = findTurn(tree, parentUuid) ?? fallback;
  // Returning to an undone branch also undoes an unanswered prompt. A later answer makes that prompt live again.
  const left = tree.turns[tree.current];
  if (tree.turns[parent]?.undone && left && !left.work && tree.parked === undefined) yield* moveTo(tree, left.parent);
  yield* moveTo(tree, parent);
  const turn = { record, parent, ends: [shortenUuid(uuid)] };
  tree.current = tree.turns.length;
  indexTurn(getIndex(tree), turn, tree.current);
  tree.turns.push(turn);
}

/** Adds a tool result or a summary to the current turn. */
export function* addWork(tree: Tree, uuid: string): Generator<UndoEvent, void> {
  if (tree.parked !== undefined) yield* moveTo(tree, tree.parked);
  remember(tree, tree.current, uuid);
  const turn = tree.turns[tree.current];
  if (turn) turn.work = shortenUuid(uuid);
}

/** Adds a reply. If it continues the last turn of another branch, it comes from a second terminal. */
export function* addReply(tree: Tree, uuid: string, parentUuid: unknown): Generator<UndoEvent, void> {
  const turn = findTurn(tree, parentUuid) ?? ROOT;
  if (turn !== ROOT && turn !== tree.current && !getIndex(tree).children.has(turn)) {
    if (tree.parked !== undefined) yield* moveTo(tree, tree.parked);
    yield* moveTo(tree, turn);
  }
  yield* addWork(tree, uuid);
}

/** Adds any other record, which a later prompt may name as its parent. */
export function addLink(tree: Tree, uuid: string, parentUuid: unknown): void {
  remember(tree, findTurn(tree, parentUuid) ?? tree.current, uuid);
}

/** Records after a compaction may point back at the end of what it preserved, without undoing anything. */
export function* addCompaction(
  tree: Tree,
  uuid: string,
  parentUuid: unknown,
  preservedTail: string | undefined,
): Generator<UndoEvent, void> {
  tree.compacted = true;
  yield* addReply(tree, uuid, parentUuid);
  if (preservedTail) remember(tree, tree.current, preservedTail);
}

/** A `last-prompt` record names the leaf that a resume would follow. */
export function* moveToLeaf(tree: Tree, leafUuid: unknown): Generator<UndoEvent, void> {
  const turn = findTurn(tree, leafUuid);
  if (turn === undefined || turn === tree.current) return;
  const parked = tree.parked ?? tree.current;
  yield* moveTo(tree, turn);
  if (tree.turns[parked]?.undone) tree.parked = parked;
}

/** Makes `target` the current turn: it and its ancestors become live, and the turns after it are undone. */
function* moveTo(tree: Tree, target: number): Generator<UndoEvent, void> {
  delete tree.parked;
  const { turns } = tree;
  const { children } = getIndex(tree);
  const isLive = (index: number): boolean => !turns[index]?.undone;
  // If two terminals went on from the target, the rewind is taken to be in the one that did so last.
  const undone = [children.get(target)?.findLast(isLive) ?? []].flat();
  for (const index of undone) {
    yield setLive(tree, index, false);
    for (const child of children.get(index) ?? []) if (isLive(child)) undone.push(child);
  }
  for (let index = target; !isLive(index); index = (turns[index] as Turn).parent) yield setLive(tree, index, true);
  tree.current = target;
}

function setLive({ turns }: Tree, index: number, live: boolean): UndoEvent {
  const turn = turns[index] as Turn;
  turn.undone = live ? undefined : true;
  return { type: live ? 'redo' : 'undo', from: turn.record, until: turns[index + 1]?.record };
}

function findTurn(tree: Tree, uuid: unknown): number | undefined {
  if (typeof uuid !== 'string') return undefined;
  const key = shortenUuid(uuid);
  const index = getIndex(tree).turnByKey.get(key) ?? ROOT;
  const turn = tree.turns[index];
  // The index keeps keys that their turn has dropped. They are ignored, so that resuming from a cursor gives the same
  // result.
  if (turn?.work === key || turn?.ends.includes(key)) return index;
  return tree.opening.includes(key) ? ROOT : undefined;
}

function remember(tree: Tree, turn: number, uuid: string): void {
  const { turnByKey } = getIndex(tree);
  const key = shortenUuid(uuid);
  const ends = tree.turns[turn]?.ends ?? tree.opening;
  pushBounded(ends, MAX_TURN_ENDS, key);
  turnByKey.set(key, Math.max(turn, turnByKey.get(key) ?? ROOT));
}

function getIndex(tree: Tree): Index {
  const known = indexes.get(tree);
  if (known) return known;
  const index: Index = { prompts: new Set(), turnByKey: new Map(), children: new Map() };
  tree.turns.forEach((turn, position) => indexTurn(index, turn, position));
  indexes.set(tree, index);
  return index;
}

function indexTurn({ prompts, turnByKey, children }: Index, turn: Turn, position: number): void {
  prompts.add(turn.record);
  for (const key of turn.work ? [...turn.ends, turn.work] : turn.ends) turnByKey.set(key, position);
  const siblings = children.get(turn.parent) ?? [];
  siblings.push(position);
  children.set(turn.parent, siblings);
}

function shortenUuid(uuid: string): string {
  return uuid.length > 12 ? uuid.slice(0, 4) + uuid.slice(-8) : uuid;
}
