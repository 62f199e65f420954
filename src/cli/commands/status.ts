import type { Command } from 'commander';
import type { Status, StatusOptions } from '../../app/status.js';
import { describeWork } from '../../briefing/describe-work.js';
import {
  describeBreak,
  describeComparison,
  describeOthers,
  openBreaks,
  repairCommand,
  type BreakInfo,
} from '../../briefing/losses-wording.js';
import { escapeTags, stripControls } from '../../core/frame.js';
import { formatAgo, joinLines, LINK_ADVICE, type Lines } from '../../core/labels.js';
import { count } from '../../core/tokens.js';
import { example, perform, threadOption } from '../perform.js';
import { folderName, formatThread, paint, when } from '../terminal.js';

type ThreadStatus = Status['threads'][number];

const THREADS_SHOWN = 5;
const BREAKS_SHOWN = 4;
/** The embedding rate of one slow core, used to estimate the time left. */
const RECORDS_PER_SECOND = 40;

export function addStatus(program: Command): void {
  program
    .command('status')
    .description('show where threads lost memory, and how to repair them')
    .addOption(threadOption())
    .option('--all', 'check every project')
    .addHelpText('after', example('status'))
    .action((options: StatusOptions, command: Command) => runStatus(command, options));
}

export function runStatus(command: Command, options: StatusOptions): Promise<void> {
  return perform(command, (memory) => memory.status(options), render);
}

function render(status: Status): Lines {
  return [...statusLines(status), ...status.setup.map((fault) => paint('yellow', stripControls(fault)))];
}

function statusLines({ threads, work, search, searched = [] }: Status): Lines {
  const [first] = threads;
  if (!first) return noThreadLines(searched);
  const worst = (thread: ThreadStatus): BreakInfo | undefined => openBreaks(thread.breaks)[0];
  const isDrift = (thread: ThreadStatus): number => Number(worst(thread)?.kind === 'drift');
  const broken = threads.filter(worst).sort((a, b) => isDrift(a) - isDrift(b));
  const shown = [...new Set([first, ...broken.slice(0, THREADS_SHOWN)])];
  const rest = threads.filter((thread) => !shown.includes(thread));
  const repairs = shown.flatMap((thread) => worst(thread) ?? []).map((each) => stripControls(repairCommand(each)));
  return [
    ...shown.flatMap((thread) => threadLines(thread, thread === first ? work : null)),
    `${rest.length > 0 ? `${describeOthers(rest)}  ` : ''}Search: ${searchState(search)}.`,
    rest.some(worst) && 'Every loss: memoryctl status --json',
    ...repairs.map((repair) => `Repair: ${paint('bold', repair)}   (new thread; this one is untouched)`),
    repairs.length === 0 && 'Next: memoryctl recall',
  ];
}

function noThreadLines(searched: NonNullable<Status['searched']>): string[] {
  const elsewhere = searched.reduce((sum, { transcripts }) => sum + transcripts, 0);
  if (elsewhere > 0) {
    return [
      `No agent's thread was started in this project. Other folders have ${count(elsewhere, 'transcript')}.`,
      'Run memoryctl in one of those projects, or see them all: memoryctl status --all',
      LINK_ADVICE,
    ];
  }
  const width = Math.max(...searched.map(({ host }) => host.length));
  return [
    'No transcripts were found. Looked in:',
    ...searched.map(({ host, folder }) => `  ${host.padEnd(width)}  ${folderName(folder)}`),
    'If yours are elsewhere:  memoryctl import <folder>',
    'To see it work:          npm run demo   (in a clone of memoryctl)',
    'To connect your agents:  memoryctl setup',
  ];
}

function threadLines(thread: ThreadStatus, work: Status['work']): Lines {
  const name = [
    folderName(thread.cwd),
    `${formatThread(thread.host, thread.id)}${thread.title && ` "${escapeTags(thread.title)}"`}`,
  ];
  const activity = thread.activeAt === null ? '' : `, active ${formatAgo(thread.activeAt)}`;
  const open = openBreaks(thread.breaks);
  const repaired = thread.breaks.filter((each) => each.repairedBy);
  const resume = stripControls(repaired[0]?.resume ?? '');
  const where =
    repaired.length > 3 ? count(repaired.length, 'state') : repaired.map((each) => each.firstBad).join(', ');
  const ranked = open.slice(0, BREAKS_SHOWN);
  const hidden = open.length - ranked.length;
  return [
    joinLines([...name, `${count(thread.states, 'compaction')}${activity}${thread.cloneOf ? ', a clone' : ''}`], '   '),
    ...(work ? [paint('dim', `  ${describeWork({ ...work, branch: thread.branch, states: 0 })}`)] : []),
    repaired.length > 0 && `  ${paint('green', 'FIXED')} What was lost at ${where} is back in a clone: ${resume}`,
    ...thread.breaks.filter((each) => ranked.includes(each)).map(breakLine),
    hidden > 0 && `  and ${hidden} more; one repair fixes them all.`,
    ...describeComparison(thread).map((sentence) => `  ${sentence}`),
  ];
}

function breakLine(found: BreakInfo): string {
  const label = found.kind === 'drift' ? paint('yellow', 'DRIFT') : paint('red', 'LOST ');
  return `  ${label} ${escapeTags(describeBreak(found, when(found.at)))}`;
}

function searchState({ model, pending }: Status['search']): string {
  if (model === 'off') return 'by words (MEMORYCTL_EMBED is off)';
  if (model === 'missing') return 'by words; the next search tries to get the model that adds meaning';
  const seconds = Math.ceil(pending / RECORDS_PER_SECOND);
  if (seconds <= 2) return 'by words and meaning';
  return `by words now, by meaning in about ${seconds < 120 ? `${seconds}s` : `${Math.round(seconds / 60)}m`}`;
}
