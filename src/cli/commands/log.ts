import { Option, type Command } from 'commander';
import type { LogOptions } from '../../app/log.js';
import type { TurnInfo } from '../../briefing/turn-info.js';
import { escapeTags } from '../../core/frame.js';
import { commandLabel, formatAge, stateLabel } from '../../core/labels.js';
import { pinLabel } from '../../core/pins.js';
import { oneLine } from '../../core/tokens.js';
import type { LogEntry } from '../../threads/types.js';
import { choiceOption, example, perform, printResult, threadOption, withMemory } from '../perform.js';
import { indented, paint } from '../terminal.js';

const LINE_BYTES = 200;

export function addLog(program: Command): void {
  program
    .command('log')
    .summary("list a thread's live history, oldest first")
    .description("Lists a thread's live history, a line for each record. With --role, messages are printed whole.")
    .addOption(threadOption())
    .addOption(choiceOption('--role <role>', 'only messages by this role', ['user', 'assistant']))
    .addOption(
      new Option('--turns', 'a few lines for each turn: the request, the answer, edits, commits and checks').conflicts(
        'role',
      ),
    )
    .addHelpText('after', example('log --turns', 'log --role user'))
    .action(async (options: LogOptions & { turns?: boolean }, command: Command) => {
      if (options.turns) return perform(command, (memory) => memory.turns(options), renderTurns);
      const entries = await withMemory(command, (memory) => memory.log(options));
      printResult(command, entries, () =>
        withNextStep(entries.map((entry) => logLine(entry, options.role !== undefined))),
      );
    });
}

function withNextStep(lines: string[]): string[] {
  if (lines.length === 0) return ['Nothing of that kind. Other threads: memoryctl threads'];
  return [...lines, 'More: memoryctl show <ref> --context 3'];
}

function renderTurns(turns: TurnInfo[]): string[] {
  return withNextStep(
    turns.map(
      ({ ref, at, text }) => `${paint('dim', ref)}  ${formatAge(at).padStart(3)}  ${escapeTags(indented(text, 6))}`,
    ),
  );
}

export function logLine(entry: LogEntry, whole = false): string {
  const line = (label: string, text: string): string =>
    `${paint('dim', entry.ref)}  ${label.padEnd(7)} ${formatAge(entry.at).padStart(3)}  ${text}`;
  const short = (text: string): string => escapeTags(whole ? indented(text, 6) : oneLine(text, LINE_BYTES));
  switch (entry.type) {
    case 'message':
      return line(
        entry.role === 'user' ? 'user' : 'agent',
        `"${short(entry.text)}"${entry.repliedTo ? `  (${escapeTags(entry.repliedTo)})` : ''}`,
      );
    case 'command':
      return line(
        commandLabel(entry),
        `${short(entry.command)}   ${paint(entry.failed ? 'red' : 'dim', entry.status)}`,
      );
    case 'state':
      return line('state', paint('bold', `-- ${stateLabel(entry)}, ${entry.kind} --`));
    case 'note':
      return line(
        entry.pin ? pinLabel(entry.pin) : entry.kind,
        `${entry.status ? `(${entry.status}) ` : ''}${short(entry.text)}`,
      );
  }
}
