import type { Command } from 'commander';
import type { Shown, ShowOptions } from '../../app/show.js';
import { defuse, frame } from '../../core/frame.js';
import { count, size } from '../../core/tokens.js';
import { example, perform, threadOption, wholeNumber } from '../perform.js';
import { ageOf, folderName, indented, nameOf, when } from '../terminal.js';
import { logLine } from './log.js';
import { stateLabel } from './states.js';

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

function render(shown: Shown): string[] {
  if (shown.omitted) {
    const items = shown.omitted.map(
      ({ label, reason, text }) => `${defuse(label)}  ${reason.padEnd(8)} ${indented(defuse(text), 6)}`,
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
    return text ?? `[${defuse(label)}: encrypted, ${size(bytes)}${newest}]`;
  });
}

function recordLines(shown: Shown): string[] {
  const origin = nameOf(shown.host, shown.thread);
  const time = shown.at === null ? 'undated' : `${when(shown.at)} (${ageOf(shown.at)} ago)`;
  const heading = (what: string): string =>
    [shown.ref, what, origin, time, shown.undone ? 'undone' : ''].filter(Boolean).join('  ');
  switch (shown.type) {
    case 'message':
      return [
        heading(shown.role === 'user' ? 'user' : 'agent'),
        ...(shown.repliedTo ? [`(${defuse(shown.repliedTo)})`] : []),
        frame(origin, shown.text),
      ];
    case 'note':
      return [
        heading(shown.kind),
        frame(origin, [shown.text, shown.output?.excerpt].filter(Boolean).join('\n')),
        ...receipt(shown, []),
      ];
    case 'command': {
      const { freshness } = shown;
      const facts = [
        shown.status,
        shown.cwd && `in ${folderName(shown.cwd)}`,
        freshness && `${freshness.verdict}: ${defuse(freshness.reason)}`,
      ];
      return [
        heading('command'),
        frame(origin, `$ ${shown.command}\n${shown.text}`.trimEnd()),
        ...receipt(shown, facts),
      ];
    }
    case 'state': {
      const title = heading(`${stateLabel(shown)}, ${shown.kind}`);
      if (shown.kind === 'text') return [title, frame(`${origin} ${stateLabel(shown)}`, shown.text)];
      const what =
        shown.kind === 'opaque'
          ? `Encrypted, ${size(shown.state?.bytes ?? 0)}: only its provider's model can read it.`
          : 'Its content is missing.';
      return [title, `${what} What led up to it: memoryctl show ${shown.ref} --context 10`];
    }
  }
}

function receipt({ output, ref }: Shown, facts: (string | undefined)[]): string[] {
  if (!output) return [];
  const lines = output.shownLines < output.lines ? `${output.shownLines} of ${output.lines} lines` : undefined;
  const all = [
    ...facts,
    output.cutByHost && 'the host had cut this output',
    lines,
    `the original: memoryctl recover ${ref}`,
  ];
  return [`[${all.filter(Boolean).join('; ')}]`];
}
