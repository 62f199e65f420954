/** Reads how a thread ended straight from its transcript. It stores nothing, and keeps out what an import would. */
import { RECENT_RECORDS, type RecentThread } from '../briefing/recent-thread.js';
import { splitTurns } from '../briefing/turns.js';
import type { RecordEvent, ThreadFacts } from '../core/events.js';
import type { MemoryRecord } from '../core/records.js';
import { maskAndShorten } from '../evidence/command-output.js';
import type { Transcript } from '../hosts/host.js';
import { requireHost } from '../hosts/index.js';
import type { SkimEvent } from '../hosts/skim.js';
import { hasTombstones } from '../store/forgotten.js';
import type { Entry } from '../store/entries.js';
import type { Positioned } from '../store/history.js';
import type { Store } from '../store/store.js';
import { withoutForgotten } from '../store/wiping.js';
import { arrange, type Step } from './arrange.js';
import { ImportFilter } from './filter.js';

export interface SkimOptions {
  /** It is worth reading further back for the start of its last turn. */
  isLatest: boolean;
  /** Called as the reading goes on. It may throw. */
  checkTime: () => void;
}

interface Skimmed {
  facts: ThreadFacts;
  /** The live records before the first gap. */
  head: RecordEvent[];
  /** The live records after the last gap. With no gap, all of them. */
  tail: RecordEvent[];
  hasGap: boolean;
}

const [LATEST_TAIL_BYTES, OLDER_TAIL_BYTES] = [256 << 10, 128 << 10];
/** A few long outputs or images can fill the usual tail. */
const LONG_TAIL_BYTES = 2 << 20;

/** Undefined for a subagent, and for a thread that is forgotten or excluded. */
export function skimThread(store: Store, transcript: Transcript, options: SkimOptions): RecentThread | undefined {
  const { isLatest, checkTime } = options;
  const filter = new ImportFilter(store);
  const skim = (tailBytes: number): Skimmed | undefined => skimRecords(transcript, tailBytes, filter, checkTime);
  const short = skim(isLatest ? LATEST_TAIL_BYTES : OLDER_TAIL_BYTES);
  const skimmed = short?.hasGap && !short.tail.some(isLatest ? isRequest : isMessage) ? skim(LONG_TAIL_BYTES) : short;
  if (!skimmed) return undefined;
  const { facts, head, tail, hasGap } = skimmed;
  // A record's id can depend on the start of its turn, so in a turn that is cut, a forgotten one might not be known.
  const whole = tail.findIndex(isRequest);
  const trusted = hasGap && hasTombstones(store) ? (whole < 0 ? [] : tail.slice(whole)) : tail;
  const isKept = ({ record }: RecordEvent): boolean => !filter.rejectsRecord(record);
  const last = trusted.filter(isKept).slice(-RECENT_RECORDS);
  const history = last.map(({ record }, position) => place(withoutForgotten(store, record), position));
  const title = facts.title !== undefined && !filter.rejectsTitle(facts.title) ? facts.title : undefined;
  const opening = head.filter(isKept).find(isRequest)?.record;
  const times = tail.slice(-50).flatMap(({ record }) => record.at ?? []);
  return {
    host: transcript.host,
    id: transcript.id,
    cwd: facts.cwd ?? null,
    branch: withoutForgotten(store, facts.branch ?? null),
    isPartial: hasGap,
    automated: Number(facts.automated ?? false),
    activeAt: times.length > 0 ? Math.max(...times) : null,
    title: withoutForgotten(store, title ?? (opening && 'text' in opening ? opening.text : null)),
    turns: splitTurns(history, ({ position }) =>
      maskAndShorten(withoutForgotten(store, last[position]?.original ?? '')),
    ),
  };
}

function skimRecords(
  transcript: Transcript,
  tailBytes: number,
  filter: ImportFilter,
  checkTime: () => void,
): Skimmed | undefined {
  const host = requireHost(transcript.host);
  const events: Iterable<SkimEvent> = host.skim?.(transcript, tailBytes) ?? host.read(transcript, null);
  const facts: ThreadFacts = {};
  const records: RecordEvent[] = [];
  const keys = new Map<string, number>();
  const steps: Step[] = [];
  const gaps: number[] = [];
  let isOwn = true;
  for (const event of events) {
    checkTime();
    if (event.type === 'thread') isOwn = event.id === transcript.id;
    if (!isOwn) continue;
    if (event.type === 'thread') {
      if (event.parent !== undefined || filter.checkThread(event)) return undefined;
      Object.assign(facts, Object.fromEntries(Object.entries(event).filter(([, value]) => value !== undefined)));
    } else if (event.type === 'record') {
      // A command is given again when it ends.
      const key = keys.get(event.record.id) ?? records.length;
      keys.set(event.record.id, key);
      records[key] = event;
      steps.push({ type: 'place', entry: { record: key, live: Number(!event.undone), isState: 0 } });
    } else if (event.type === 'undo' || event.type === 'redo') {
      steps.push({ type: event.type, from: keys.get(event.from), until: keys.get(event.until ?? '') });
    } else if (event.type === 'gap') gaps.push(records.length);
  }
  const live = arrange([], steps, true).filter((entry) => entry.live);
  const select = (isWanted: (entry: Entry) => boolean): RecordEvent[] =>
    live.filter(isWanted).map(({ record }) => records[record] as RecordEvent);
  return {
    facts,
    head: select(({ record }) => record < (gaps[0] ?? Infinity)),
    tail: select(({ record }) => record >= (gaps.at(-1) ?? 0)),
    hasGap: gaps.length > 0,
  };
}

function isMessage({ record }: RecordEvent): boolean {
  return record.type === 'message';
}

function isRequest({ record }: RecordEvent): boolean {
  if (record.type === 'message') return record.role === 'user';
  return record.type === 'note' && (record.kind === 'goal' || (record.kind === 'plan' && record.status === 'approved'));
}

/** The record as the store would give it. Its verdict goes by the exit code alone, since no check is reported. */
function place(record: MemoryRecord, position: number): Positioned {
  const failed = record.type === 'command' && Boolean(record.failed || record.exitCode);
  return { key: -1, record, position, failed, passed: false, blob: null };
}
