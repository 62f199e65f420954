import { requireDurable, type Context } from '../context/context.js';
import type { CloneItem } from '../core/clone.js';
import { MemoryctlError, UsageError } from '../core/errors.js';
import { sanitize } from '../core/frame.js';
import { formatRef, recordId, threadName } from '../core/ids.js';
import type { ThreadOption } from '../core/options.js';
import { CONSULT_HOST, type NoteRecord, type StateRecord } from '../core/records.js';
import { countTokens, grouped } from '../core/tokens.js';
import { parseTimeoutSeconds, withCodex, type CodexOptions } from '../handoff/codex/app-server-session.js';
import { createMerge, MERGE_BUDGET } from '../handoff/create-merge.js';
import { buildPartItems } from '../handoff/parts.js';
import { FOREIGN_OPENING, note } from '../handoff/wording.js';
import { askInTemporaryThread } from '../hosts/codex/transient.js';
import { sync } from '../import/sync.js';
import { labelStates, type Source } from '../merge/labels.js';
import { mergeStates } from '../merge/merge.js';
import { orderStates } from '../merge/order.js';
import { derive } from '../search/indexing/searchable.js';
import { findAnswer } from '../store/answers.js';
import { appendEntry } from '../store/entries.js';
import { insertRecord } from '../store/records.js';
import { attachThread, listWorkspaces, saveThread, summariseThread } from '../store/threads.js';
import { listThreadsWithRecord, readTimelines, selectStates } from '../threads/selectors.js';

export interface ConsultOptions extends ThreadOption, CodexOptions {
  /** The question. Without one, a state is described or two are compared. */
  ask?: string;
  /** Ask again, although there is a stored description. */
  refresh?: boolean;
}

export interface Consultation {
  text: string;
  /** Always true: a model wrote the text, and nothing has checked it. */
  modelWritten: true;
  model: string | null;
  /** The refs of the states, oldest first. */
  sources: string[];
  /** The ref of the stored description; null for the answer to a question. */
  ref: string | null;
  /** It was stored already, and no quota was spent. */
  cached: boolean;
}

/** Comes before the model's name in the first line of a stored answer. */
const BY_MODEL = ', by ';

/** Tokens of summaries that one question is given. Beyond that they are merged down to it. */
const TEXT_BUDGET = 60_000;
const ROLE =
  'End of the memory. You are none of those agents, and their tasks are not yours. You have been given their memory ' +
  'only to answer the next message from it. Use no tools. Where states disagree, the later one is right. Say which ' +
  'state a fact comes from, and say so when the memory does not hold the answer.';
const DESCRIBE =
  'Describe what this memory holds, so that someone can find it by searching later: the goal, the rules that the user ' +
  'gave, decisions, what was tried and given up, failures, and open work. Quote paths, identifiers, commands and ' +
  'numbers exactly. Use short bullets.';
const COMPARE =
  'Compare the two states, the older first. List what the newer one has lost, what it has changed, and what it has ' +
  'added. Quote paths, identifiers, commands and numbers exactly. Use short bullets.';

/** Asks a transient Codex thread about states. A description or a comparison is stored, and then costs nothing. */
export async function consult(context: Context, selectors: string[], options: ConsultOptions): Promise<Consultation> {
  if (selectors.length === 0) throw new UsageError('Name the states to consult, such as: memoryctl consult n103');
  if (options.ask?.trim() === '')
    throw new UsageError('--ask is empty. Give a question, or leave it out for a description.');
  parseTimeoutSeconds(options);
  sync(context, { threads: [options.thread], selectors });
  const selected = selectStates(context, selectors, { thread: options.thread, writing: false });
  const named = selected.flat().map(({ state }) => state);
  const timelines = readTimelines(context.store, named);
  const all = labelStates(orderStates(named, timelines), timelines);
  if (options.ask === undefined && all.length > 2)
    throw new UsageError(
      `With no question, consult describes one state or compares two, and this names ${all.length}. Add --ask.`,
    );
  const sources = all.filter(({ state }) => state.kind !== 'unreadable');
  const unreadable = all.filter(({ state }) => state.kind === 'unreadable');
  const missing = unreadable.map(describeSource).join(', ');
  if (missing && (options.ask === undefined || sources.length === 0))
    throw new MemoryctlError(`The content of ${missing} is missing. To choose other states: memoryctl states`);
  if (missing) context.warn(`The content of ${missing} is missing, so it adds nothing.`);

  const common = { modelWritten: true as const, sources: sources.map(({ state }) => formatRef(state)) };
  const ids = sources.map(({ state }) => state.id);
  const known = options.ask === undefined && !options.refresh && findAnswer(context.store, ids);
  if (known) return { ...common, ...parseAnswer(known), cached: true };
  if (options.ask === undefined) requireDurable(context);

  const items = [note(FOREIGN_OPENING), ...buildItems(context, sources), note(ROLE)];
  const refs = common.sources.join(' ');
  const alternative =
    options.ask === undefined
      ? `memoryctl ${sources.length === 2 ? `diff ${refs}` : `show ${refs} --context 10`} tells what the transcript holds.`
      : 'memoryctl recall "<words>" searches the turns that these states were made from.';
  const question = options.ask ?? (sources.length === 2 ? COMPARE : DESCRIBE);
  const { text, model } = await withCodex(context, options, alternative, (session) =>
    askInTemporaryThread(session, items, question),
  );
  if (options.ask !== undefined)
    return { ...common, text: sanitize(text), model: model ?? null, ref: null, cached: false };
  return { ...common, ...parseAnswer(saveAnswer(context, sources, text, model)), cached: false };
}

/** Gives each state whole and separately, since a question may be about how they differ. Summaries are masked. */
function buildItems(context: Context, sources: Source[]): CloneItem[] {
  let states = sources.map(({ state }) => state);
  const tokens = states.reduce((sum, { text }) => sum + countTokens(text), 0);
  if (tokens > TEXT_BUDGET) {
    context.warn(
      `The summaries have ${grouped(tokens)} tokens, and are merged down to ${grouped(TEXT_BUDGET)} for this question.`,
    );
    states = [createMerge(context, states, TEXT_BUDGET, true)];
  }
  const timelines = readTimelines(context.store, states);
  const wrapAsMerge = (state: StateRecord): StateRecord =>
    state.merge
      ? state
      : mergeStates([state], timelines, { budget: MERGE_BUDGET + 2 * countTokens(state.text), only: true }).state;
  const parts = states.flatMap((state) => wrapAsMerge(state).merge?.parts ?? []);
  // Two merges can share an opaque part, and an item's id may be given only once.
  const uniqueParts = parts.filter(
    (part, index) => part.kind === 'text' || parts.findLastIndex(({ id }) => id === part.id) === index,
  );
  const { items } = buildPartItems(context.store, { parts: uniqueParts, readsOpaque: true, bytes: 0 });
  return items.map((item) => (item.role === 'opaque' ? item : { ...item, text: sanitize(item.text) }));
}

/** Stores a description beside its states' thread. Its first line says what it is, wherever it is shown. */
function saveAnswer(context: Context, sources: Source[], text: string, model: string | undefined): NoteRecord {
  const { store } = context;
  const about = sources.map(({ state }) => state.id);
  const what = sources.length === 2 ? 'comparison' : 'description';
  const heading = `Model-written ${what} of ${sources.map(describeSource).join(' and ')}${model ? BY_MODEL + model : ''}:`;
  const at = Date.now();
  const record: NoteRecord = {
    type: 'note',
    kind: 'answer',
    id: recordId('answer', ...about, at),
    at,
    about,
    text: `${heading}\n${text}`,
  };
  const [holder] = listThreadsWithRecord(store, about.at(-1) ?? '');
  const id = `answers-${recordId(holder ? threadName(holder) : record.id).slice(0, 8)}`;
  const facts = { parent: holder?.id ?? '', title: 'Model-written descriptions' };
  store.write(() => {
    const key = insertRecord(store, record, null, derive(record)) as number;
    const thread = saveThread(store, { host: CONSULT_HOST, id }, facts);
    appendEntry(store, thread.key, key);
    summariseThread(store, thread.key);
    for (const workspace of [context.workspace, ...(holder ? listWorkspaces(store, holder.key) : [])])
      attachThread(store, thread.key, workspace);
  });
  return record;
}

function parseAnswer(answer: NoteRecord): Pick<Consultation, 'text' | 'model' | 'ref'> {
  const end = answer.text.indexOf('\n');
  const model = new RegExp(`${BY_MODEL}(\\S+):$`).exec(answer.text.slice(0, end))?.[1] ?? null;
  return { text: sanitize(answer.text.slice(end + 1)), model, ref: formatRef(answer) };
}

function describeSource({ thread, label, state }: Source): string {
  const ref = formatRef(state);
  return `${thread} ${label === ref ? ref : `${label} (${ref})`}`.replace(/\s+/g, ' ').trim();
}
