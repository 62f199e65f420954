import type { Command } from 'commander';
import type { Diff, DiffItemInfo } from '../../app/diff.js';
import { defuse, frame, stripControls } from '../../core/frame.js';
import type { ThreadOption } from '../../core/options.js';
import { oneLine } from '../../core/tokens.js';
import { markChanges } from '../../merge/diff.js';
import type { StateInfo } from '../../threads/types.js';
import { example, perform, threadOption } from '../perform.js';
import { indented, nameOf, paint, when } from '../terminal.js';
import { stateLabel } from './states.js';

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
    .action((a: string, b: string | undefined, options: ThreadOption & { full?: boolean }, command: Command) =>
      perform(
        command,
        (memory) => memory.diff(b === undefined ? [a] : [a, b], options),
        (diff) => render(diff, options.full === true),
      ),
    );
}

function render(diff: Diff, full: boolean): string[] {
  const [older, newer] = diff.states;
  const side = (state: StateInfo): string => `${stateLabel(state)} (${when(state.at)})`;
  const [from, to] = [nameOf(older.host, older.thread), nameOf(newer.host, newer.thread)];
  const heading = `${from}   ${side(older)} -> ${from === to ? '' : `${to} `}${side(newer)}`.trim();
  const next = diff.repair
    ? `Bring the dropped items back: ${stripControls(diff.repair)}`
    : `More: memoryctl show ${diff.newer}`;
  const { dropped, changed, added, kept } = diff;
  if (!dropped || !changed || !added) return [heading, ...windowLines(diff, to), next];

  const changes = changed.map(({ before, after }) => ({ kind: '', text: markChanges(before, after) }));
  return [
    `${heading}   ${dropped.length} dropped, ${changed.length} changed, ${added.length} added, ${kept} kept`,
    ...section('Dropped', paint('red', '-'), dropped, full),
    ...section('Changed', paint('yellow', '~'), changes, full),
    ...section('Added', paint('green', '+'), added, full),
    next,
  ];
}

function section(title: string, sign: string, items: DiffItemInfo[], full: boolean): string[] {
  if (items.length === 0) return [];
  const shown = full ? items : items.filter((item) => item.kind !== 'code').slice(0, ITEMS_SHOWN);
  const lines = shown.map(({ kind, text }) => {
    const bare = defuse(text).replace(/^\s*[-*] /, '');
    return `  ${sign} ${kind && `${kind.padEnd(8)} `}${full ? indented(bare, 6) : oneLine(bare, kind ? LINE_BYTES : 2 * LINE_BYTES)}`;
  });
  const hidden = new Map<string, number>();
  for (const { kind } of items.filter((item) => !shown.includes(item))) hidden.set(kind, (hidden.get(kind) ?? 0) + 1);
  const kinds = [...hidden]
    .filter(([kind]) => kind)
    .map(([kind, amount]) => `${amount} ${kind}`)
    .join(', ');
  return [
    title,
    ...lines,
    ...(hidden.size > 0 ? [`    ${items.length - shown.length} more${kinds && `: ${kinds}`} (--full)`] : []),
  ];
}

function windowLines({ states, lineage = [], digest, repair }: Diff, origin: string): string[] {
  const closed = states.filter((state) => state.kind !== 'text').map(stateLabel);
  const runs: { first: string; last: string; kind: string }[] = [];
  for (const { label, kind } of lineage) {
    const run = runs.at(-1);
    if (run?.kind === kind) run.last = label;
    else runs.push({ first: label, last: label, kind });
  }
  const line = runs.map(({ first, last, kind }) => `${first}${first === last ? '' : `..${last}`} ${kind}`).join(' -> ');
  return [
    `memoryctl cannot read ${closed.join(' or ')} (encrypted or missing), so their contents are not compared.`,
    line ? `Lineage  ${line}${repair ? '   (memory was lost on the way)' : ''}` : 'Lineage  none in common',
    ...(digest ? ['Between them', frame(origin, digest)] : []),
  ];
}
