import type { Context } from '../context/context.js';
import { filterConfig } from '../context/filter-config.js';
import { UsageError } from '../core/errors.js';
import { sanitize } from '../core/frame.js';
import { formatRef, stateRef } from '../core/ids.js';
import { positive, type ThreadOption } from '../core/options.js';
import type { CommandRecord, OmittedItem, StateRecord } from '../core/records.js';
import { assessFreshness } from '../evidence/assess-freshness.js';
import { readMaskedOutput } from '../evidence/command-output.js';
import { currentTrees } from '../evidence/current-trees.js';
import { filteredOutput } from '../evidence/filtered.js';
import type { Freshness } from '../evidence/freshness.js';
import { buildExcerpt } from '../filters/excerpt.js';
import { sync } from '../import/sync.js';
import { summaryBody } from '../states/summary.js';
import { listPlaces, type Place } from '../store/entries.js';
import { readHistory } from '../store/history.js';
import { LISTED_TAGS } from '../store/listed-tags.js';
import type { Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { threadByKey } from '../store/threads.js';
import { logEntries, partInfo } from '../threads/log-entries.js';
import { selectRecord } from '../threads/selectors.js';
import type { LogEntry, Part } from '../threads/types.js';

type Details = Partial<Omit<Shown, keyof LogEntry>>;

export interface ShowOptions extends ThreadOption {
  /** How many records before and after to give as well. */
  context?: number;
  /** For a merge: list what it left out. */
  omitted?: boolean;
}

export type Shown = LogEntry & {
  /** A message's or note's text, a state's readable text, or an excerpt of a command's output. */
  text: string;
  host: string | null;
  thread: string | null;
  externalId: string | null;
  undone: boolean;
  /** For a command, an edit or a tool call: how much of the original `excerpt` holds. */
  output?: { excerpt: string; shownLines: number; lines: number; cutByHost: boolean };
  cwd?: string;
  freshness?: Freshness;
  state?: { digest: string; bytes: number; provider?: string; model?: string; compHash?: string; hostVersion?: string };
  parts?: (Part & { text?: string; bytes?: number })[];
  omitted?: Omitted[];
  before?: LogEntry[];
  after?: LogEntry[];
};

export type Omitted = Pick<OmittedItem, 'label' | 'reason' | 'text'> & { ref: string };

const EXCERPT_BYTES = 4000;

export function show(context: Context, ref: string, options: ShowOptions): Shown {
  const neighbours = options.context ? positive('context', options.context) : 0;
  sync(context, { threads: [options.thread], selectors: [ref] });
  const { stored, thread: named } = selectRecord(context, ref, options.thread);
  const { store } = context;
  const { record } = stored;
  if (options.omitted && !(record.type === 'state' && record.merge)) {
    throw new UsageError(
      `--omitted is for a merge, and ${formatRef(record)} is not one. For its whole original: memoryctl recover ${formatRef(record)}`,
    );
  }
  const places = listPlaces(store, stored.key);
  const place = places.find((each) => each.thread === named?.key) ?? places[0];
  const thread = place && threadByKey(store, place.thread);
  const positioned = { ...stored, position: place?.position ?? 0 };
  const entry = logEntries(store, place?.thread ?? null, [positioned])[0] as LogEntry;
  return {
    text: '',
    ...entry,
    host: thread?.host ?? null,
    thread: thread?.id ?? null,
    externalId: record.externalId ?? null,
    undone: place?.live === 0,
    ...(record.type === 'state' ? stateDetails(record, options) : outputDetails(context, stored, place)),
    ...(place && neighbours > 0 && readNeighbours(store, place, neighbours)),
  };
}

function stateDetails(state: StateRecord, options: ShowOptions): Details {
  const { digest, bytes, provider, model, compHash, hostVersion, merge } = state;
  const omitted = merge?.omitted.map(({ source, label, reason, text }) => ({
    ref: stateRef(source),
    label,
    reason,
    text: sanitize(text),
  }));
  return {
    text: sanitize(merge ? state.text : summaryBody(state.text)),
    state: { digest, bytes, provider, model, compHash, hostVersion },
    parts: merge?.parts.map((part) => ({
      ...partInfo(part),
      ...(part.kind === 'text' ? { text: sanitize(part.text) } : { bytes: part.bytes }),
    })),
    omitted: options.omitted ? omitted : undefined,
  };
}

function outputDetails(context: Context, stored: Stored, place: Place | undefined): Details {
  const { store } = context;
  const { record } = stored;
  if (record.type !== 'command') {
    const { lines, total } = buildExcerpt(readMaskedOutput(store, stored), EXCERPT_BYTES);
    return total > 0
      ? { output: { excerpt: lines.join('\n'), shownLines: lines.length, lines: total, cutByHost: false } }
      : {};
  }
  const command = stored as Stored<CommandRecord>;
  const { text, keptLines, lines } = filteredOutput(store, command, { config: filterConfig(context) });
  const output = { excerpt: text.trimEnd(), shownLines: keptLines, lines, cutByHost: record.cutByHost === true };
  const freshness = place && assessFreshness(store, command, place, () => text, currentTrees(context)).freshness;
  return { text: output.excerpt, output, cwd: record.cwd, freshness };
}

function readNeighbours(store: Store, { thread, position }: Place, limit: number): Details {
  const before = readHistory(store, thread, { before: position, tags: LISTED_TAGS, limit, last: true });
  const after = readHistory(store, thread, { after: position, tags: LISTED_TAGS, limit });
  return { before: logEntries(store, thread, before), after: logEntries(store, thread, after) };
}
