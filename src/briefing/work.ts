import type { CommandRecord, NoteRecord } from '../core/records.js';
import { assessFileChanges } from '../evidence/assess-freshness.js';
import { readMaskedOutput } from '../evidence/command-output.js';
import { failingChecks, type FailingCheck } from '../evidence/failures.js';
import type { Freshness, TreeReader } from '../evidence/freshness.js';
import { usualCheck } from '../evidence/usual-check.js';
import { readHistory, readNumberedStates, type NumberedState, type Positioned, type Span } from '../store/history.js';
import { dropKnownPins, listThreadPins } from '../store/pins.js';
import type { Store } from '../store/store.js';
import { listSubagents, type Thread } from '../store/threads.js';
import { findOpenSteps, type OpenSteps } from './open-steps.js';
import type { ShownPin } from './pin-rows.js';
import { Quoter } from './quoter.js';
import { readReceived, type Received } from './received.js';
import { isNote, splitTurns, type Turn } from './turns.js';
import { findWorkingSet, type WorkingSet } from './working-set.js';

/** The state of a thread's work. The brief, the hooks, handoffs, clones and listings all render this one model. */
export interface Work {
  thread: Thread;
  quoter: Quoter;
  history: Positioned[];
  turns: Turn[];
  /** The objective that the user set, as with Codex's `/goal`, unless it was cleared. */
  goal?: Positioned<NoteRecord>;
  /** What the handoff that started the thread told it. */
  received?: Received;
  /** The project's live pins, then those that came in the handoff. */
  pins: ShownPin[];
  /** The latest plan in prose. */
  plan?: Positioned<NoteRecord>;
  workingSet: WorkingSet;
  /** `freshness` tells whether the files have changed since. */
  failing: (FailingCheck & { freshness(): Freshness })[];
  usualCheck?: ReturnType<typeof usualCheck>;
  open?: OpenSteps;
  /** The states since the thread began, or since the merge that a clone was given. */
  states: NumberedState[];
  readOutput(run: Positioned<CommandRecord>): string;
}

export interface WorkOptions {
  /** The turns end before this position. Checks are then left out, since they are about the present. */
  before?: number;
  /** Gives the files as they are now, for commands that recorded theirs. */
  treeFor?: TreeReader;
}

export function readWork(store: Store, thread: Thread, options: WorkOptions = {}): Work {
  const { before = Number.MAX_SAFE_INTEGER, treeFor = () => undefined } = options;
  const isPresent = options.before === undefined;
  const history = readHistory(store, thread.key, { before });
  const quoter = new Quoter(thread.cwd);
  const readOutput = (run: Positioned<CommandRecord>): string => readMaskedOutput(store, run);
  const turns = splitTurns(history, readOutput);
  const all = readNumberedStates(store, thread.key).filter(({ position }) => position < before);
  const given = all.findLastIndex(({ state }) => state.kind === 'merged');
  const states = all.slice(Math.max(0, given));
  const goal = history.findLast((entry) => isNote(entry, 'goal'));
  const subagentEdits = listSubagents(store, thread).flatMap(({ key }) => readHistory(store, key, { tags: ['edit'] }));
  const received = readReceived(all[given]?.state);
  const pins = listThreadPins(store, thread.key);
  return {
    thread,
    quoter,
    history,
    turns,
    goal: goal?.record.status === 'cleared' ? undefined : goal,
    received,
    pins: [...pins, ...dropKnownPins(store, received?.pins ?? [], pins)],
    plan: history.filter((entry) => isNote(entry, 'plan')).findLast(({ record }) => !record.steps),
    workingSet: findWorkingSet([...subagentEdits, ...history], quoter),
    failing: (isPresent ? failingChecks(store, thread.key, treeFor) : []).map((check) => ({
      ...check,
      freshness: () => assessFileChanges(store, check.run, check.run, readOutput(check.run), treeFor),
    })),
    usualCheck: isPresent ? usualCheck(store, thread.key) : undefined,
    open: findOpenSteps(turns, states.at(-1)),
    states,
    readOutput,
  };
}

/** The turns of a stretch of a thread, for a caller that needs no more of the work. */
export function readTurns(store: Store, thread: Thread, span: Span = {}): Turn[] {
  return splitTurns(readHistory(store, thread.key, span), (run) => readMaskedOutput(store, run));
}
