import type { Command } from 'commander';
import type { Diff, DiffItemInfo } from '../../app/diff.js';
import { escapeTags, frame, stripControls } from '../../core/frame.js';
import { describeUncompared, joinLines, stateLabel, type Lines } from '../../core/labels.js';
import type { ThreadOption } from '../../core/options.js';
import { oneLine } from '../../core/tokens.js';
import { markChanges } from '../../merge/diff.js';
import type { StateInfo } from '../../threads/types.js';
import { example, printResult, threadOption, withMemory } from '../perform.js';
import { indented, formatThread, paint, when } from '../terminal.js';

const ITEMS_SHOWN = 12;
const LINE_BYTES = 200;

export function addDiff(program: Command): void {
  program
    .command('diff')
    .description('show what one state dropped, changed and added since another')
    .argument('<a>', 'a state, or a range such as n3..n4')
    .argument('[b]', 'the other state; time decides which is the older')
    .addOption(threadOption())
    .option('--full', 'list every item, whole')
    .addHelpText('after', example('diff n3 n4'))
    .action(async (a: string, b: string | undefined, options: ThreadOption & { full?: boolean }, command: Command) => {
      const diff = await withMemory(command, (memory) => memory.diff(b === undefined ? [a] : [a, b], options));
      printResult(command, diff, () => render(diff, options.full === true));
    });
}

function render(diff: Diff, full: boolean): Lines {
  const [older, newer] = diff.states;
  const side = (state: StateInfo): string => `${stateLabel(state)} (${when(state.at)})`;
  const [from, to] = [formatThread(older.host, older.thread), formatThread(newer.host, newer.thread)];
  const heading = `${from}   ${side(older)} -> ${from === to ? '' : `${to} `}${side(newer)}`.trim();
  const next = diff.repair
    ? `Bring the dropped items back: ${stripControls(diff.repair)}`
    : `More: memoryctl show ${diff.newer}`;
  const { dropped, changed, added, kept } = diff;
  if (!dropped || !changed || !added) return [heading, ...lineageLines(diff, to), next];

  const changes = changed.map(({ before, after }) => ({ kind: '', text: markChanges(before, after) }));
  return [
    `${heading}   ${dropped.length} dropped, ${changed.length} changed, ${added.length} added, ${kept} kept`,
    ...section('Dropped', paint('red', '-'), dropped, full),
    ...section('Changed', paint('yellow', '~'), changes, full),
    ...section('Added', paint('green', '+'), added, full),
    next,
  ];
}

function section(title: string, sign: string, items: DiffItemInfo[], full: boolean): Lines {
  if (items.length === 0) return [];
  const shown = full ? items : items.filter((item) => item.kind !== 'code').slice(0, ITEMS_SHOWN);
  const lines = shown.map(({ kind, text }) => {
    const bare = escapeTags(text).replace(/^\s*[-*] /, '');
    return `  ${sign} ${kind && `${kind.padEnd(8)} `}${full ? indented(bare, 6) : oneLine(bare, kind ? LINE_BYTES : 2 * LINE_BYTES)}`;
  });
  const hidden = items.filter((item) => !shown.includes(item));
  const tally = (kind: string): string => kind && `${hidden.filter((item) => item.kind === kind).length} ${kind}`;
  const kinds = joinLines([...new Set(hidden.map(({ kind }) => kind))].map(tally), ', ');
  return [title, ...lines, hidden.length > 0 && `    ${hidden.length} more${kinds && `: ${kinds}`} (--full)`];
}

function lineageLines({ states, lineage = [], digest, repair }: Diff, origin: string): string[] {
  const groups: { first: string; last: string; kind: string }[] = [];
  for (const { label, kind } of lineage) {
    const group = groups.at(-1);
    if (group?.kind === kind) group.last = label;
    else groups.push({ first: label, last: label, kind });
  }
  const line = groups
    .map(({ first, last, kind }) => `${first}${first === last ? '' : `..${last}`} ${kind}`)
    .join(' -> ');
  return [
    describeUncompared(states),
    line ? `Lineage  ${line}${repair ? '   (memory was lost on the way)' : ''}` : 'Lineage  none in common',
    ...(digest ? ['Between them', frame(origin, digest)] : []),
  ];
}
