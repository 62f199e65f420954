import { displayable } from '../core/frame.js';
import { refOf } from '../core/ids.js';
import type { CommandRecord } from '../core/records.js';
import { bytesOf, clip, count, oneLine } from '../core/tokens.js';
import { unresolvedFailures } from '../evidence/failures.js';
import { filteredOutput } from '../evidence/filtered.js';
import { relativeTo } from '../evidence/judge.js';
import { outputOf, statusOf } from '../evidence/outcome.js';
import { isOwnAnswer } from '../filters/command-line.js';
import { headlineOf } from '../filters/excerpt.js';
import type { Positioned } from '../store/history.js';
import type { Store } from '../store/store.js';
import type { Turn } from './turns.js';

export interface DigestOptions {
  bytes: number;
  /** What it costs to show a turn at all, beside its text. */
  overhead: number;
  /** Quote each request, for a reader who does not get the messages themselves. */
  requests: boolean;
  /** The most detail that any turn gets. */
  detail: Detail;
  cwd: string | null;
}

/** A line; the outcome (answer, edits, commits, open failures); or every step. */
type Detail = 'line' | 'outcome' | 'steps';
const DETAILS: Detail[] = ['line', 'outcome', 'steps'];

interface Teller {
  store: Store;
  options: DigestOptions;
  unresolved: Set<number>;
}

/** What happened in each turn, within the budget. Old turns shrink first, down to the empty string. */
export function digestTurns(store: Store, turns: Turn[], options: DigestOptions): string[] {
  const commands = turns.flatMap((turn) => turn.work.filter(isCommand));
  const unresolved = new Set(unresolvedFailures(commands.slice(-1000)).map((each) => each.key));
  const texts = turns.map(() => '');
  const cost = (text: string): number => (text ? bytesOf(text) + options.overhead : 0);
  let room = options.bytes;
  const widen = (detail: Detail, count: number, floor: number): void => {
    for (let index = turns.length - 1; index >= Math.max(0, turns.length - count) && room > floor + 100; index--) {
      const text = tell(turns[index] as Turn, detail, { store, options, unresolved });
      const extra = cost(text) - cost(texts[index] ?? '');
      if (room - extra < floor && detail === 'line') return;
      if (room - extra < floor || extra < 0) continue;
      texts[index] = text;
      room -= extra;
    }
  };
  const details = DETAILS.slice(0, DETAILS.indexOf(options.detail) + 1);
  // The latest work is what the reader goes on from, so it is served before the long tail.
  for (const detail of details) widen(detail, 2, options.bytes / 2);
  for (const detail of details) widen(detail, detail === 'steps' ? 40 : Infinity, 0);
  return texts;
}

/** A digest as one text, with a receipt for the turns that had no room. */
export function digestText(store: Store, turns: Turn[], bytes: number, cwd: string | null): string {
  const texts = digestTurns(store, turns, { bytes: bytes - 80, overhead: 1, requests: true, detail: 'outcome', cwd });
  const hidden = texts.filter((text, index) => !text && turns[index]?.request).length;
  return [
    ...(hidden > 0 ? [`(${count(hidden, 'earlier turn')} not shown; see memoryctl log)`] : []),
    ...texts.filter(Boolean),
  ].join('\n');
}

function tell({ request, work }: Turn, detail: Detail, teller: Teller): string {
  const asked =
    request && teller.options.requests ? [`User: ${quote(request.record.text, detail === 'line' ? 120 : 500)}`] : [];
  if (detail === 'steps') return [...asked, ...work.flatMap((each) => stepOf(each, teller))].join('\n');
  const replies = work.filter(({ record }) => record.type === 'message');
  const finished = replies.at(-1) === work.at(-1);
  const said = replies
    .slice(finished || detail === 'line' ? -1 : -3)
    .map((each) => replyOf(each, detail === 'line' ? 160 : 1200));
  if (detail === 'line') return [...asked, ...said].join('\n');

  const files = [...new Set(work.flatMap(({ record }) => (record.type === 'note' && record.files) || []))];
  const edited =
    files.length > 0
      ? [`  Edited: ${quote(files.map((file) => relativeTo(teller.options.cwd, file)).join(', '), 500)}`]
      : [];
  const commands = work.filter(isCommand);
  const commits = commands.filter(
    ({ record }) => record.exitCode === 0 && /\bgit\b[^|;&]{0,200} commit\b/.test(record.command),
  );
  const failures = commands.filter((each) => teller.unresolved.has(each.key));
  return [
    ...asked,
    ...edited,
    ...commits.slice(-3).map(({ record }) => `  Committed: ${quote(record.command, 200)}`),
    ...failures
      .slice(-3)
      .map((each) => `  Failed, not run again: ${ranOf(each)}: ${headlineOf(outputOf(teller.store, each))}`),
    ...said,
  ].join('\n');
}

function stepOf(step: Positioned, { store, options, unresolved }: Teller): string[] {
  const { record } = step;
  if (isCommand(step)) {
    if (isOwnAnswer(step.record.command)) return [];
    const {
      text,
      keptLines,
      lines: total,
    } = filteredOutput(store, step, { budget: unresolved.has(step.key) ? 250 : 100 });
    const lines = text.split('\n').filter((line) => line.trim());
    const rerun = step.failed && !unresolved.has(step.key) ? ['    (later commands went on from this)'] : [];
    const cut = keptLines < total ? [`    (${keptLines} of ${total} lines)`] : [];
    return [`  Ran ${ranOf(step)}`, ...lines.map((line) => `    | ${line}`), ...cut, ...rerun];
  }
  if (record.type !== 'note') return [replyOf(step, 3000)];
  if (record.kind === 'edit')
    return [`  Edited: ${quote((record.files ?? []).map((file) => relativeTo(options.cwd, file)).join(', '), 500)}`];
  return [`  ${record.kind} (${refOf(record)}): ${quote(record.text, 800)}`];
}

function replyOf({ record }: Positioned, bytes: number): string {
  const text = record.type === 'message' ? displayable(record.text).trim() : '';
  const shown = clip(text, bytes);
  return `  Agent: ${shown.replace(/\n+/g, '\n    ')}${shown === text ? '' : ` (${refOf(record)})`}`;
}

function ranOf(command: Positioned<CommandRecord>): string {
  return `\`${quote(command.record.command, 300)}\` (${statusOf(command)}; ${refOf(command.record)})`;
}

function isCommand(each: Positioned): each is Positioned<CommandRecord> {
  return each.record.type === 'command';
}

function quote(text: string, bytes: number): string {
  return oneLine(displayable(text), bytes);
}
