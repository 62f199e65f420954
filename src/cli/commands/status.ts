import type { Command } from 'commander';
import type { BreakInfo, Status, StatusOptions } from '../../app/types.js';
import { defuse, stripControls } from '../../core/frame.js';
import { count, oneLine } from '../../core/tokens.js';
import { example, perform, threadOption } from '../perform.js';
import { agoOf, folderName, nameOf, paint, when } from '../terminal.js';

type Checked = Status['threads'][number];

const THREADS_SHOWN = 5;
const BREAKS_SHOWN = 4;
/** For the estimate only: what one slow core manages. */
const RECORDS_PER_SECOND = 40;

export function addStatus(program: Command): void {
  program
    .command('status')
    .description('show where threads lost memory, and how to repair them')
    .addOption(threadOption())
    .option('--all', 'check every workspace')
    .addHelpText('after', example('status'))
    .action((options: StatusOptions, command: Command) => runStatus(command, options));
}

export function runStatus(command: Command, options: StatusOptions): Promise<void> {
  return perform(command, (memory) => memory.status(options), render);
}

function render({ threads, search }: Status): string[] {
  const [first] = threads;
  if (!first) return ["No agent's thread was started in this workspace. The others: memoryctl status --all"];
  const isOpen = (thread: Checked): boolean => thread.breaks.some((each) => !each.repairedBy);
  const isLost = (thread: Checked): number =>
    Number(thread.breaks.some((each) => each.kind === 'opaque-dropped' && !each.repairedBy));
  const broken = threads.filter(isOpen).sort((a, b) => isLost(b) - isLost(a));
  const shown = [...new Set([first, ...broken.slice(0, THREADS_SHOWN)])];
  const rest = threads.filter((thread) => !shown.includes(thread));
  const alsoBroken = rest.filter(isOpen).length;
  const verdict =
    alsoBroken > 0
      ? `${alsoBroken} with a loss too (--json lists them)`
      : rest.some((each) => each.breaks.length > 0)
        ? 'no loss left to repair'
        : 'no loss found';
  const repairs = shown
    .filter(isOpen)
    .map((thread) => stripControls(thread.breaks.find((each) => !each.repairedBy)?.repair ?? ''));
  return [
    ...shown.flatMap(threadLines),
    `${rest.length > 0 ? `${count(rest.length, 'other thread')}: ${verdict}.  ` : ''}Search: ${searchState(search)}.`,
    ...repairs.map((repair) => `Repair: ${paint('bold', repair)}   (new thread; this one is untouched)`),
    ...(repairs.length === 0 ? ['Next: memoryctl recall'] : []),
  ];
}

function threadLines(thread: Checked): string[] {
  const name = [
    folderName(thread.cwd),
    `${nameOf(thread.host, thread.id)}${thread.title && ` "${defuse(thread.title)}"`}`,
  ];
  const activity = thread.activeAt === null ? '' : `, active ${agoOf(thread.activeAt)}`;
  const open = thread.breaks.filter((each) => !each.repairedBy);
  const repaired = thread.breaks.filter((each) => each.repairedBy);
  const resume = stripControls(repaired[0]?.resume ?? '');
  const where =
    repaired.length > 3 ? count(repaired.length, 'state') : repaired.map((each) => each.firstBad).join(', ');
  const ranked = open
    .toSorted((a, b) => Number(a.kind === 'drift') - Number(b.kind === 'drift'))
    .slice(0, BREAKS_SHOWN);
  const hidden = open.length - ranked.length;
  return [
    [...name, `${count(thread.states, 'compaction')}${activity}${thread.cloneOf ? ', a clone' : ''}`]
      .filter(Boolean)
      .join('   '),
    ...(repaired.length > 0
      ? [`  ${paint('green', 'FIXED')} What was lost at ${where} is back in a clone: ${resume}`]
      : []),
    ...open.filter((each) => ranked.includes(each)).map(breakLine),
    ...(hidden > 0 ? [`  and ${hidden} more; one repair mends them all.`] : []),
    ...(thread.breaks.length === 0 ? ['  No loss found.'] : []),
  ];
}

function breakLine({ kind, lastGood, firstBad, at, dropped }: BreakInfo): string {
  const more = dropped.length > 1 ? ` and ${dropped.length - 1} more` : '';
  const what =
    kind === 'drift'
      ? `dropped "${defuse(oneLine(dropped[0]?.replace(/^\s*[-*] /, '') ?? '', 110))}"${more}`
      : `is plain text, so Codex dropped what it knew up to ${lastGood}.`;
  return `  ${kind === 'drift' ? paint('yellow', 'DRIFT') : paint('red', 'LOST ')} ${firstBad} (${when(at)}) ${what}`;
}

function searchState({ model, pending }: Status['search']): string {
  if (model === 'off') return 'by words (MEMORYCTL_EMBED is off)';
  if (model === 'missing') return 'by words; the next search tries to get the model that adds meaning';
  const seconds = Math.ceil(pending / RECORDS_PER_SECOND);
  if (seconds <= 2) return 'by words and meaning';
  return `by words now, by meaning in about ${seconds < 120 ? `${seconds}s` : `${Math.round(seconds / 60)}m`}`;
}
