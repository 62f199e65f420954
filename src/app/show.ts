import { UsageError } from '../core/errors.js';
import { displayable } from '../core/frame.js';
import { refOf, stateRef } from '../core/ids.js';
import type { CommandRecord, MergePart, StateRecord } from '../core/records.js';
import { filteredOutput } from '../evidence/filtered.js';
import { judge } from '../evidence/judge.js';
import { outputOf } from '../evidence/outcome.js';
import { excerptOf } from '../filters/excerpt.js';
import { summaryBody } from '../states/summary.js';
import { placesOf, type Place } from '../store/entries.js';
import { historyOf } from '../store/history.js';
import { LISTED_TAGS } from '../store/listed-tags.js';
import type { Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { threadByKey } from '../store/threads.js';
import { filterConfig } from './config.js';
import { positive, type Context } from './context.js';
import { sync } from './import/sync.js';
import { logEntries } from './lists.js';
import { selectRecord } from './resolve.js';
import { currentTrees } from './trees.js';
import type { LogEntry, Part, ShowOptions, Shown } from './types.js';

const EXCERPT_BYTES = 4000;

export function show(context: Context, ref: string, options: ShowOptions): Shown {
  const reach = options.context ? positive('context', options.context) : 0;
  sync(context, { threads: [options.thread], selectors: [ref] });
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
    ...(record.type === 'state' ? stateDetails(record, options) : outputDetails(context, stored, place)),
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

function outputDetails(context: Context, stored: Stored, place: Place | undefined): Details {
  const { store } = context;
  const { record } = stored;
  if (record.type !== 'command') {
    const { lines, total } = excerptOf(outputOf(store, stored), EXCERPT_BYTES);
    return total > 0
      ? { output: { excerpt: lines.join('\n'), shownLines: lines.length, lines: total, cutByHost: false } }
      : {};
  }
  const command = stored as Stored<CommandRecord>;
  const { text, keptLines, lines } = filteredOutput(store, command, { config: filterConfig(context) });
  const output = { excerpt: text.trimEnd(), shownLines: keptLines, lines, cutByHost: record.cutByHost === true };
  const freshness = place && judge(store, command, place, text, currentTrees(context)).freshness;
  return { text: output.excerpt, output, cwd: record.cwd, freshness };
}

function surroundings(store: Store, { thread, position }: Place, limit: number): Details {
  return {
    before: logEntries(
      store,
      thread,
      historyOf(store, thread, { before: position, tags: LISTED_TAGS, limit, last: true }),
    ),
    after: logEntries(store, thread, historyOf(store, thread, { after: position, tags: LISTED_TAGS, limit })),
  };
}
