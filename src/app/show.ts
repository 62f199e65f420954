import { UsageError } from '../core/errors.js';
import { displayable } from '../core/frame.js';
import { refOf, stateRef } from '../core/ids.js';
import type { CommandRecord, MergePart, StateRecord } from '../core/records.js';
import { judge } from '../evidence/judge.js';
import { readable } from '../evidence/outcome.js';
import { excerptOf } from '../filters/excerpt.js';
import { summaryBody } from '../states/summary.js';
import { placesOf, type Place } from '../store/entries.js';
import { historyOf } from '../store/history.js';
import { originalOf, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { threadByKey } from '../store/threads.js';
import { positive, type Context } from './context.js';
import { logEntries } from './lists.js';
import { selectRecord } from './resolve.js';
import type { LogEntry, Part, ShowOptions, Shown } from './types.js';

const EXCERPT_BYTES = 4000;

export function show(context: Context, ref: string, options: ShowOptions): Shown {
  const reach = options.context ? positive('context', options.context) : 0;
  const { stored, thread: named } = selectRecord(context, ref, options.thread);
  const { store } = context;
  const { record } = stored;
  if (options.omitted && !(record.type === 'state' && record.merge)) {
    throw new UsageError(
      `--omitted is for a merge, and ${refOf(record)} is not one. For its whole original: memoryctl recover ${refOf(record)}`,
    );
  }
  const places = placesOf(store, stored.key);
  const place = places.find((each) => each.thread === named?.key) ?? places[0];
  const thread = place && threadByKey(store, place.thread);
  const [entry] = logEntries(store, place?.thread ?? null, [{ ...stored, position: place?.position ?? 0 }]) as [
    LogEntry,
  ];
  return {
    text: '',
    ...entry,
    host: thread?.host ?? null,
    thread: thread?.id ?? null,
    externalId: record.externalId ?? null,
    undone: place?.live === 0,
    ...(record.type === 'state' ? stateDetails(record, options) : outputDetails(store, stored, place)),
    ...(place && reach > 0 && surroundings(store, place, reach)),
  };
}

export function partInfo({ id, kind, label }: MergePart): Part {
  return { ref: stateRef(id), kind, label };
}

type Details = Partial<Omit<Shown, keyof LogEntry>>;

function stateDetails(state: StateRecord, options: ShowOptions): Details {
  const { digest, bytes, provider, model, compHash, hostVersion, merge } = state;
  const omitted = merge?.omitted.map(({ source, label, reason, text }) => ({
    ref: stateRef(source),
    label,
    reason,
    text: displayable(text),
  }));
  return {
    text: displayable(merge ? state.text : summaryBody(state.text)),
    state: { digest, bytes, provider, model, compHash, hostVersion },
    parts: merge?.parts.map((part) => ({
      ...partInfo(part),
      ...(part.kind === 'text' ? { text: displayable(part.text) } : { bytes: part.bytes }),
    })),
    omitted: options.omitted ? omitted : undefined,
  };
}

function outputDetails(store: Store, stored: Stored, place: Place | undefined): Details {
  const { record } = stored;
  if (stored.blob === null && record.type !== 'command') return {};
  const original = originalOf(store, stored).toString();
  const whole = readable(original);
  const { lines, total: read } = excerptOf(whole, EXCERPT_BYTES);
  const total = Math.max(read, original.match(/^[^\S\n]{0,200}\S/gm)?.length ?? 0);
  const output = {
    excerpt: lines.join('\n'),
    shownLines: lines.length,
    lines: total,
    cutByHost: record.type === 'command' && record.cutByHost === true,
  };
  if (record.type !== 'command') return { output };
  const freshness = place && judge(store, stored as Stored<CommandRecord>, place, whole).freshness;
  return { text: output.excerpt, output, cwd: record.cwd, freshness };
}

function surroundings(store: Store, { thread, position }: Place, limit: number): Details {
  return {
    before: logEntries(store, thread, historyOf(store, thread, { before: position, limit, last: true })),
    after: logEntries(store, thread, historyOf(store, thread, { after: position, limit })),
  };
}
