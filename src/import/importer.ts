import type { Context } from '../context/context.js';
import type { ImportEvent, RecordEvent, ThreadEvent, ThreadFacts, UndoEvent, WarningEvent } from '../core/events.js';
import type { Json } from '../core/json.js';
import type { StateRecord, ThreadKey } from '../core/records.js';
import { identifyWorkspace } from '../projects/identify.js';
import { makeThreadResolver, resolveWorkspace } from '../projects/resolve.js';
import { listEntries, replaceEntries, type Entry } from '../store/entries.js';
import { keyBeforeForgotten } from '../store/forgotten.js';
import { readNumberedStates } from '../store/history.js';
import { listDelivered } from '../store/injections.js';
import { keyOfRecord } from '../store/records.js';
import {
  attachThread,
  findThread,
  listWorkspaces,
  markLinked,
  saveThread,
  setBase,
  summariseThread,
  threadByKey,
  type Base,
} from '../store/threads.js';
import { findTranscriptWorkspace } from '../store/transcripts.js';
import { arrange, isOlderCopy, tieToNext, type Anchor, type Step } from './arrange.js';
import { countKeptOut, ImportFilter, type KeptOutReason } from './filter.js';
import { RecordWriter } from './record-writer.js';
import type { ImportResult } from './types.js';

/** What has been read about one thread and is not yet committed. */
interface Draft {
  key: ThreadKey;
  facts: ThreadFacts;
  steps: (Entry | UndoEvent)[];
  /** States from outside a transcript, which are placed by their number or time. */
  loose: { entry: Entry; state: StateRecord }[];
  base?: Base;
  /** The digests of the states that were read. */
  digests: Set<string>;
  keptOutReason?: KeptOutReason;
}

/** How much of a thread was read. A plain file may be either: all of a thread so far, or its next part. */
type Extent = 'whole' | 'continuation' | 'either';

const FACTS = ['cwd', 'title', 'parent', 'provider', 'cloneOf', 'branch', 'automated'] as const;

export function emptyImportResult(): ImportResult {
  return { threads: 0, states: 0, messages: 0, commands: 0, notes: 0, skipped: [] };
}

/** Stores the records that a reader yields, and adds them to their threads all at once, in `commit`. */
export class Importer {
  readonly #drafts = new Map<string, Draft>();
  readonly #writer: RecordWriter;
  readonly #filter: ImportFilter;
  readonly #folders = new Set<string>();
  #current?: Draft;

  constructor(
    private readonly context: Context,
    private readonly result: ImportResult,
    private readonly onWarning: (message: string, kind: WarningEvent['kind']) => void,
  ) {
    this.#filter = new ImportFilter(context.store);
    this.#writer = new RecordWriter(context.store, result, this.#filter);
  }

  /** Why the current thread is not imported, if it is not. */
  get keptOutReason(): KeptOutReason | undefined {
    return this.#current?.keptOutReason;
  }

  /** Whether a reader's cursor carries something of a forgotten record, and so must not be saved. */
  holdsForgotten(cursor: Json | null): boolean {
    return this.#filter.holdsForgotten(cursor);
  }

  take(event: ImportEvent): void {
    if (event.type === 'thread') return this.#switchThread(event);
    if (event.type === 'warning') return this.onWarning(event.message, event.kind);
    if (event.type === 'skip')
      return void this.result.skipped.push({ file: event.file, line: event.line, reason: event.reason });
    const draft = this.#current;
    if (!draft) throw new Error('a reader must name a thread first');
    if (draft.keptOutReason) return;
    if (event.type === 'inherit') draft.base = { record: event.record, thread: event.thread };
    else if (event.type !== 'record') draft.steps.push(event);
    else this.#add(draft, event);
  }

  /**
   * Call inside a transaction. `attach` also adds the threads to the current workspace. Returns false, leaving a
   * thread's order unchanged, if the file is older than what the store has. `readWrittenAt` dates a transcript.
   */
  commit(extent: Extent, attach: boolean, readWrittenAt?: () => number): boolean {
    const { store, workspace } = this.context;
    this.#writer.flush();
    const resolve = makeThreadResolver(store);
    let upToDate = true;
    for (const draft of this.#drafts.values()) {
      const known = findThread(store, draft.key);
      if (draft.keptOutReason) countKeptOut(this.result, `${draft.keptOutReason}Threads`);
      if ((!known || draft.keptOutReason) && draft.steps.length + draft.loose.length === 0) continue;
      if (!known) this.result.threads++;
      const { key } = saveThread(store, draft.key, draft.facts);
      if (!this.#updateEntries(key, draft, extent)) upToDate = false;
      for (const { entry, state } of draft.loose) this.#insertLooseState(key, entry, state);
      if (draft.base) setBase(store, key, draft.base);
      else if (extent === 'whole') markLinked(store, key, false);
      summariseThread(store, key);
      const clues = {
        readWrittenAt,
        activeAt: threadByKey(store, key).activeAt,
        attached: listWorkspaces(store, key),
        listed: findTranscriptWorkspace(store, draft.key),
      };
      if (draft.facts.cwd) attachThread(store, key, resolve(draft.facts.cwd, clues));
      if (attach) attachThread(store, key, workspace);
    }
    return upToDate;
  }

  #updateEntries(thread: number, draft: Draft, extent: Extent): boolean {
    const { store } = this.context;
    const before = listEntries(store, thread);
    // Only a comparison with earlier entries needs this, and a first import can be huge.
    const read = new Set<number>();
    if (before.length > 0) for (const step of draft.steps) if (!('type' in step)) read.add(step.record);
    // A file restates the whole thread if it begins with the same record, or has both of the first two.
    const [first, second] = before.slice(0, 2).map((entry) => entry.record);
    const [firstRead] = read;
    const restates = first !== undefined && read.has(first) && (firstRead === first || read.has(second ?? first));
    const whole = extent === 'whole' || (extent === 'either' && restates);
    // A state imported earlier from an export may be in the transcript under another id. The earlier entry is dropped.
    const exported = whole && before.every((entry) => entry.isState) ? readNumberedStates(store, thread) : [];
    const duplicates = new Set(
      exported.filter(({ key, state }) => !read.has(key) && draft.digests.has(state.digest)).map(({ key }) => key),
    );
    const kept = before.filter((entry) => !duplicates.has(entry.record));
    if (whole && isOlderCopy(kept, read)) return false;
    const after = arrange(kept, this.#resolveSteps(draft), whole);
    tieToNext(after, listDelivered(store, thread));
    replaceEntries(store, thread, before, after);
    return true;
  }

  #add(draft: Draft, event: RecordEvent): void {
    const { record } = event;
    if (this.#filter.rejectsRecord(record)) return countKeptOut(this.result, 'forgottenRecords');
    const entry = this.#writer.add(event);
    if (record.type === 'state' && event.loose) draft.loose.push({ entry, state: record });
    else draft.steps.push(entry);
    if (record.type === 'state') draft.digests.add(record.digest);
  }

  #switchThread(event: ThreadEvent): void {
    const { host, id, cwd, title, parent, sender } = event;
    const name = `${host}\0${id}`;
    const draft = this.#drafts.get(name) ?? { key: { host, id }, facts: {}, steps: [], loose: [], digests: new Set() };
    if (cwd && !cwd.includes('\0')) this.#identify(cwd);
    draft.keptOutReason ??= this.#filter.checkThread({ host, id, cwd, parent, sender });
    for (const fact of FACTS)
      if (!draft.keptOutReason && event[fact] !== undefined) Object.assign(draft.facts, { [fact]: event[fact] });
    if (cwd?.includes('\0')) delete draft.facts.cwd; // no folder has that name, and Node throws on it
    if (title !== undefined && this.#filter.rejectsTitle(title)) delete draft.facts.title;
    this.#drafts.set(name, draft);
    this.#current = draft;
  }

  /** The folder may be an excluded project that has moved, or a new project at an old path. */
  #identify(folder: string): void {
    if (this.#folders.has(folder)) return;
    this.#folders.add(folder);
    identifyWorkspace(this.context, resolveWorkspace(this.context.store, folder), folder);
  }

  *#resolveSteps({ steps }: Draft): Generator<Step, void> {
    for (const step of steps) {
      if ('type' in step) {
        const until = step.until === undefined ? undefined : this.#anchor(step.until);
        yield { type: step.type, from: this.#anchor(step.from), until };
      } else yield { type: 'place', entry: step };
    }
  }

  #anchor(id: string): Anchor | undefined {
    const { store } = this.context;
    const key = keyOfRecord(store, id);
    const after = key === undefined ? keyBeforeForgotten(store, id) : undefined;
    return after === undefined ? key : { after };
  }

  /** Inserts a state that has no position in a transcript before the first later state, unless the thread has it. */
  #insertLooseState(thread: number, entry: Entry, state: StateRecord): void {
    const { store } = this.context;
    const before = listEntries(store, thread);
    const others = readNumberedStates(store, thread).filter((each) => each.key !== entry.record);
    const existing = before.find((each) => each.record === entry.record);
    if (existing ? before.some((each) => !each.isState) : others.some((each) => each.state.digest === state.digest))
      return;
    const isLater = ({ window, at }: StateRecord): boolean =>
      window !== undefined && state.window !== undefined
        ? window > state.window
        : (at ?? -Infinity) > (state.at ?? Infinity);
    const next = others.find((each) => isLater(each.state));
    if (existing && state.at === null && state.window === undefined) return;
    const after = before.filter((each) => each !== existing);
    after.splice(next ? after.findIndex((each) => each.record === next.key) : after.length, 0, existing ?? entry);
    replaceEntries(store, thread, before, after);
  }
}
