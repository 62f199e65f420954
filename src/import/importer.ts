import type { Context } from '../context/context.js';
import type { ImportEvent, RecordEvent, ThreadEvent, ThreadFacts, UndoEvent, WarningEvent } from '../core/events.js';
import type { Json } from '../core/json.js';
import type { StateRecord, ThreadKey } from '../core/records.js';
import { entriesOfThread, replaceEntries, type Entry } from '../store/entries.js';
import { keyBeforeForgotten } from '../store/forgotten.js';
import { statesOf } from '../store/history.js';
import { keyOfRecord } from '../store/records.js';
import {
  attachThread,
  findThread,
  markLinked,
  saveThread,
  setBase,
  summariseThread,
  type Base,
} from '../store/threads.js';
import { workspaceOf } from '../workspace/locate.js';
import { arrange, isOlderCopy, type Anchor, type Step } from './arrange.js';
import { countKeptOut, Gate, type Bar } from './filter.js';
import { RecordWriter } from './record-writer.js';
import type { ImportResult } from './types.js';

/** What one reading says about one thread. */
interface Draft {
  key: ThreadKey;
  facts: ThreadFacts;
  steps: (Entry | UndoEvent)[];
  loose: { entry: Entry; state: StateRecord }[];
  base?: Base;
  /** Of the states among the steps. */
  digests: Set<string>;
  bar?: Bar;
}

/** How much of its threads a reading covers. A plain file may be either: all of a thread so far, or its next part. */
type Extent = 'whole' | 'continuation' | 'either';

const FACTS = ['cwd', 'title', 'parent', 'provider', 'cloneOf', 'branch', 'automated'] as const;

export function emptyResult(): ImportResult {
  return { threads: 0, states: 0, messages: 0, commands: 0, notes: 0, skipped: [] };
}

/** Takes the events of one reading, and places its records in their threads all at once, in `commit`. */
export class Intake {
  readonly #drafts = new Map<string, Draft>();
  readonly #writer: RecordWriter;
  readonly #gate: Gate;
  #current?: Draft;

  constructor(
    private readonly context: Context,
    private readonly result: ImportResult,
    private readonly onWarning: (message: string, kind: WarningEvent['kind']) => void,
  ) {
    this.#gate = new Gate(context.store);
    this.#writer = new RecordWriter(context.store, result, this.#gate);
  }

  /** Why the thread that is being read stays out, if it does. */
  get bar(): Bar | undefined {
    return this.#current?.bar;
  }

  /** Whether a reader's cursor carries something of a forgotten record, and so must not be saved. */
  isTelling(cursor: Json | null): boolean {
    return this.#gate.isTelling(cursor);
  }

  take(event: ImportEvent): void {
    if (event.type === 'thread') return this.#select(event);
    if (event.type === 'warning') return this.onWarning(event.message, event.kind);
    if (event.type === 'skip')
      return void this.result.skipped.push({ file: event.file, line: event.line, reason: event.reason });
    const draft = this.#current;
    if (!draft) throw new Error('a reader must name a thread first');
    if (draft.bar) return;
    if (event.type === 'inherit') draft.base = { record: event.record, thread: event.thread };
    else if (event.type !== 'record') draft.steps.push(event);
    else this.#add(draft, event);
  }

  /**
   * Call inside a transaction. `attach` also puts the threads in the current workspace. Returns false if the reading
   * was of an older copy than the store has seen, which then changes nothing.
   */
  commit(extent: Extent, attach: boolean): boolean {
    const { store, workspace } = this.context;
    this.#writer.flush();
    let upToDate = true;
    for (const draft of this.#drafts.values()) {
      const known = findThread(store, draft.key);
      if (draft.bar) countKeptOut(this.result, `${draft.bar}Threads`);
      if ((!known || draft.bar) && draft.steps.length + draft.loose.length === 0) continue;
      if (!known) this.result.threads++;
      const { key } = saveThread(store, draft.key, draft.facts);
      if (!this.#place(key, draft, extent)) upToDate = false;
      for (const { entry, state } of draft.loose) this.#slotIn(key, entry, state);
      if (draft.base) setBase(store, key, draft.base);
      else if (extent === 'whole') markLinked(store, key, false);
      summariseThread(store, key);
      if (draft.facts.cwd) attachThread(store, key, workspaceOf(draft.facts.cwd));
      if (attach) attachThread(store, key, workspace);
    }
    return upToDate;
  }

  #place(thread: number, draft: Draft, extent: Extent): boolean {
    const { store } = this.context;
    const before = entriesOfThread(store, thread);
    // Only a comparison with earlier entries needs this, and a first import can be huge.
    const read = new Set<number>();
    if (before.length > 0) for (const step of draft.steps) if (!('type' in step)) read.add(step.record);
    // The next part of a thread can repeat the words of its first record, further down.
    const [first, second] = before.slice(0, 2).map((entry) => entry.record);
    const [firstRead] = read;
    const restates = first !== undefined && read.has(first) && (firstRead === first || read.has(second ?? first));
    const whole = extent === 'whole' || (extent === 'either' && restates);
    // An export can have brought a state that the transcript now gives under an id of its own.
    const exported = whole && before.every((entry) => entry.isState) ? statesOf(store, thread) : [];
    const doubles = new Set(
      exported.filter(({ key, state }) => !read.has(key) && draft.digests.has(state.digest)).map(({ key }) => key),
    );
    const kept = before.filter((entry) => !doubles.has(entry.record));
    if (whole && isOlderCopy(kept, read)) return false;
    replaceEntries(store, thread, before, arrange(kept, this.#stepsOf(draft), whole));
    return true;
  }

  #add(draft: Draft, event: RecordEvent): void {
    const { record } = event;
    if (this.#gate.barsRecord(record)) return countKeptOut(this.result, 'forgottenRecords');
    const entry = this.#writer.add(event);
    if (record.type === 'state' && event.loose) draft.loose.push({ entry, state: record });
    else draft.steps.push(entry);
    if (record.type === 'state') draft.digests.add(record.digest);
  }

  #select(event: ThreadEvent): void {
    const { host, id, cwd, title, parent, sender } = event;
    const name = `${host}\0${id}`;
    const draft = this.#drafts.get(name) ?? { key: { host, id }, facts: {}, steps: [], loose: [], digests: new Set() };
    draft.bar ??= this.#gate.barOf({ host, id, cwd, parent, sender });
    for (const fact of FACTS)
      if (!draft.bar && event[fact] !== undefined) Object.assign(draft.facts, { [fact]: event[fact] });
    if (cwd?.includes('\0')) delete draft.facts.cwd; // no folder has that name, and Node throws on it
    if (title !== undefined && this.#gate.barsTitle(title)) delete draft.facts.title;
    this.#drafts.set(name, (this.#current = draft));
  }

  *#stepsOf({ steps }: Draft): Generator<Step, void> {
    for (const step of steps) yield this.#resolve(step);
  }

  #resolve(step: Entry | UndoEvent): Step {
    if (!('type' in step)) return { type: 'place', entry: step };
    const until = step.until === undefined ? undefined : this.#anchor(step.until);
    return { type: step.type, from: this.#anchor(step.from), until };
  }

  #anchor(id: string): Anchor | undefined {
    const { store } = this.context;
    const key = keyOfRecord(store, id);
    const after = key === undefined ? keyBeforeForgotten(store, id) : undefined;
    return after === undefined ? key : { after };
  }

  /** A state that came on its own goes before the first later one, unless the thread has it already. */
  #slotIn(thread: number, entry: Entry, state: StateRecord): void {
    const { store } = this.context;
    const before = entriesOfThread(store, thread);
    const others = statesOf(store, thread).filter((each) => each.key !== entry.record);
    const own = before.find((each) => each.record === entry.record);
    if (own ? before.some((each) => !each.isState) : others.some((each) => each.state.digest === state.digest)) return;
    const isLater = ({ window, at }: StateRecord): boolean =>
      window !== undefined && state.window !== undefined
        ? window > state.window
        : (at ?? -Infinity) > (state.at ?? Infinity);
    const next = others.find((each) => isLater(each.state));
    if (own && state.at === null && state.window === undefined) return;
    const after = before.filter((each) => each !== own);
    after.splice(next ? after.findIndex((each) => each.record === next.key) : after.length, 0, own ?? entry);
    replaceEntries(store, thread, before, after);
  }
}
