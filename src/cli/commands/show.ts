import type { Command } from 'commander';
import type { Shown, ShowOptions } from '../../app/show.js';
import { escapeTags, frame } from '../../core/frame.js';
import { describeUnreadable, formatAge, joinLines, stateLabel, type Lines } from '../../core/labels.js';
import { describePinEnd, pinLabel } from '../../core/pins.js';
import { count, size } from '../../core/tokens.js';
import { example, perform, threadOption, wholeNumber } from '../perform.js';
import { folderName, formatThread, indented, when } from '../terminal.js';
import { logLine } from './log.js';

export function addShow(program: Command): void {
  program
    .command('show')
    .description('print one record, with secrets masked')
    .argument('<ref>', 'a ref, or a state such as n103')
    .addOption(threadOption())
    .option('--context <n>', 'also list this many records before and after', wholeNumber)
    .option('--omitted', 'for a merge: list what it left out')
    .addHelpText('after', example('show c_812f --context 3', 'show s_9d41 --omitted'))
    .action((ref: string, options: ShowOptions, command: Command) =>
      perform(command, (memory) => memory.show(ref, options), render),
    );
}

function render(shown: Shown): Lines {
  if (shown.omitted) {
    const items = shown.omitted.map(
      ({ label, reason, text }) => `${escapeTags(label)}  ${reason.padEnd(8)} ${indented(escapeTags(text), 6)}`,
    );
    return [
      `${shown.ref} left out ${count(items.length, 'item')}.`,
      ...items,
      'A source in full: memoryctl show <state>',
    ];
  }
  const around = (entries: Shown['before']): string[] => entries?.map((entry) => logLine(entry)) ?? [];
  return [
    ...around(shown.before),
    ...(shown.parts ? partLines(shown.parts) : recordLines(shown)),
    ...around(shown.after),
  ];
}

function partLines(parts: NonNullable<Shown['parts']>): string[] {
  return parts.map(({ label, text, bytes = 0 }, index) => {
    const newest = index > 0 && index === parts.length - 1 ? '. Newest; it wins any conflict.' : '';
    return text ?? `[${escapeTags(label)}: encrypted, ${size(bytes)}${newest}]`;
  });
}

function recordLines(shown: Shown): Lines {
  const origin = formatThread(shown.host, shown.thread);
  const time = shown.at === null ? 'undated' : `${when(shown.at)} (${formatAge(shown.at)} ago)`;
  const heading = (what: string): string => joinLines([shown.ref, what, origin, time, shown.undone && 'undone'], '  ');
  switch (shown.type) {
    case 'message':
      return [
        heading(shown.role === 'user' ? 'user' : 'agent'),
        shown.repliedTo && `(${escapeTags(shown.repliedTo)})`,
        frame(origin, shown.text),
      ];
    case 'note':
      return [
        heading(shown.pin ? pinLabel(shown.pin) : shown.kind),
        shown.pin?.source && `(from ${shown.pin.source})`,
        escapeTags(describePinEnd(shown.pin) ?? ''),
        frame(origin, [shown.text, shown.output?.excerpt].filter(Boolean).join('\n')),
        receipt(shown, []),
      ];
    case 'command': {
      const { freshness } = shown;
      const facts = [
        shown.status,
        shown.cwd && `in ${folderName(shown.cwd)}`,
        freshness && `${freshness.verdict}: ${escapeTags(freshness.reason)}`,
      ];
      return [heading('command'), frame(origin, `$ ${shown.command}\n${shown.text}`.trimEnd()), receipt(shown, facts)];
    }
    case 'state': {
      const title = heading(`${stateLabel(shown)}, ${shown.kind}`);
      if (shown.kind === 'text') return [title, frame(`${origin} ${stateLabel(shown)}`, shown.text)];
      const what = describeUnreadable(shown.kind, shown.state?.bytes);
      return [title, `${what} What led up to it: memoryctl show ${shown.ref} --context 10`];
    }
  }
}

function receipt({ output, ref }: Shown, facts: Lines): string | undefined {
  if (!output) return undefined;
  const cut = output.cutByHost && 'the host had cut this output';
  const lines = output.shownLines < output.lines && `${output.shownLines} of ${output.lines} lines`;
  return `[${joinLines([...facts, cut, lines, `the original: memoryctl recover ${ref}`], '; ')}]`;
}
